package sparkcat.scan

import java.lang.invoke.{MethodHandle, MethodHandles, MethodType}
import java.util.Arrays
import java.util.concurrent.atomic.LongAdder

import scala.annotation.switch
import scala.util.Try

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.vectorized.WritableColumnVector
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.ColumnVector

/**
 * Hands one column's values to its coder, from rows or from column vectors. Where a vector is
 * backed by a Parquet dictionary, each entry is coded once and its rows cost one array read.
 */
private[sparkcat] final class Feed(dataType: DataType, coder: Coder) {
  private val kind = Feed.kindOf(dataType)
  private val (precision, scale) = dataType match {
    case decimal: DecimalType => (decimal.precision, decimal.scale)
    case _ => (0, 0)
  }
  private val usesDictionaries = coder.isPure && Feed.WrapperOf != null && Feed.InnerOf != null
  private var wrapper: AnyRef = _
  private var dictionary: AnyRef = _
  private var codes = Array.emptyIntArray

  def fromRow(row: InternalRow, ordinal: Int): Int =
    if (row.isNullAt(ordinal)) coder.ofNull()
    else
      (kind: @switch) match {
        case Feed.Flag => coder.ofLong(if (row.getBoolean(ordinal)) 1L else 0L)
        case Feed.Int8 => coder.ofLong(row.getByte(ordinal).toLong)
        case Feed.Int16 => coder.ofLong(row.getShort(ordinal).toLong)
        case Feed.Int32 => coder.ofLong(row.getInt(ordinal).toLong)
        case Feed.Int64 => coder.ofLong(row.getLong(ordinal))
        case Feed.Float32 => coder.ofDouble(row.getFloat(ordinal).toDouble)
        case Feed.Float64 => coder.ofDouble(row.getDouble(ordinal))
        case Feed.Text => coder.applyAsInt(row.getUTF8String(ordinal))
        case Feed.Bytes => coder.applyAsInt(row.getBinary(ordinal))
        case _ => coder.applyAsInt(row.getDecimal(ordinal, precision, scale))
      }

  def fromValue(value: Any): Int = fromRow(InternalRow(value), 0)

  def fromVector(vector: ColumnVector, row: Int): Int =
    if (vector.isNullAt(row)) coder.ofNull()
    else {
      val ids = dictionaryIds(vector)
      if (ids == null) decode(vector, row) else fromDictionary(vector, row, ids.getInt(row))
    }

  /** Codes `rows(from until from + count)` of the vector into the start of `out`. */
  def fromVector(
      vector: ColumnVector,
      rows: Array[Int],
      from: Int,
      count: Int,
      out: Array[Int],
      pending: Pending): Unit =
    if (!coder.isPure) {
      var i = 0
      while (i < count) {
        val row = rows(from + i)
        out(i) = if (vector.isNullAt(row)) coder.ofNull() else decode(vector, row)
        i += 1
      }
    } else {
      val ids = dictionaryIds(vector)
      if (ids == null) Arrays.fill(out, 0, count, Feed.NotCoded)
      else answerKnown(ids, rows, from, count, out)
      if (vector.hasNull) answerNulls(vector, rows, from, count, out)
      val missing = pending.list(rows, from, count, out)
      decodeAll(vector, pending, missing)
      var i = 0
      while (i < missing) {
        out(pending.places(i)) = pending.codes(i)
        if (ids != null) remember(ids.getInt(pending.rows(i)), pending.codes(i))
        i += 1
      }
    }

  /** No branch depends on what is read, so cache misses overlap. A null row's id is any int. */
  private def answerKnown(
      ids: ColumnVector,
      rows: Array[Int],
      from: Int,
      count: Int,
      out: Array[Int]): Unit = {
    var i = 0
    while (i < count) {
      out(i) = known(ids.getInt(rows(from + i)))
      i += 1
    }
  }

  private def answerNulls(
      vector: ColumnVector,
      rows: Array[Int],
      from: Int,
      count: Int,
      out: Array[Int]): Unit = {
    var i = 0
    while (i < count) {
      if (vector.isNullAt(rows(from + i))) out(i) = coder.ofNull()
      i += 1
    }
  }

  private def decodeAll(vector: ColumnVector, pending: Pending, count: Int): Unit =
    if (kind == Feed.Int32 || kind == Feed.Int64)
      coder.ofLongs(pending.longs(vector, count, kind == Feed.Int64), count, pending.codes)
    else if (kind == Feed.Text) coder.ofSlices(pending.texts(vector, count), count, pending.codes)
    else for (i <- 0 until count) pending.codes(i) = decode(vector, pending.rows(i))

  private def decode(vector: ColumnVector, row: Int): Int = (kind: @switch) match {
    case Feed.Flag => coder.ofLong(if (vector.getBoolean(row)) 1L else 0L)
    case Feed.Int8 => coder.ofLong(vector.getByte(row).toLong)
    case Feed.Int16 => coder.ofLong(vector.getShort(row).toLong)
    case Feed.Int32 => coder.ofLong(vector.getInt(row).toLong)
    case Feed.Int64 => coder.ofLong(vector.getLong(row))
    case Feed.Float32 => coder.ofDouble(vector.getFloat(row).toDouble)
    case Feed.Float64 => coder.ofDouble(vector.getDouble(row))
    case Feed.Text => coder.applyAsInt(vector.getUTF8String(row))
    case Feed.Bytes => coder.applyAsInt(vector.getBinary(row))
    case _ => coder.applyAsInt(vector.getDecimal(row, precision, scale))
  }

  private def fromDictionary(vector: ColumnVector, row: Int, id: Int): Int = {
    val code = known(id)
    if (code != Feed.NotCoded) code else remember(id, decode(vector, row))
  }

  private def known(id: Int): Int = if (id >= 0 && id < codes.length) codes(id) else Feed.NotCoded

  private def remember(id: Int, code: Int): Int = {
    if (id >= codes.length) {
      val before = codes.length
      codes = Arrays.copyOf(codes, math.max(id + 1, before * 2))
      Arrays.fill(codes, before, codes.length, Feed.NotCoded)
    }
    codes(id) = code
    code
  }

  /** The vector's ids in a dictionary that `codes` now belongs to, or null. */
  private def dictionaryIds(vector: ColumnVector): ColumnVector = vector match {
    case writable: WritableColumnVector if usesDictionaries && writable.hasDictionary =>
      val current: AnyRef = Feed.WrapperOf.invokeExact(writable: AnyRef)
      if (current ne wrapper) adopt(current)
      if (dictionary == null) null else writable.getDictionaryIds
    case _ => null
  }

  /** Spark wraps a row group's dictionary anew for each batch: only the inner one has identity. */
  private def adopt(current: AnyRef): Unit = {
    wrapper = current
    val inner: AnyRef =
      if (current.getClass.getName == Feed.Wrapper) Feed.InnerOf.invokeExact(current) else null
    if (inner ne dictionary) {
      dictionary = inner
      Arrays.fill(codes, Feed.NotCoded)
      if (inner != null) Feed.dictionariesRead.increment()
    }
  }
}

private[sparkcat] object Feed {

  /** Counts the dictionaries that this JVM has read by id, to show that the fast path is taken. */
  val dictionariesRead: LongAdder = new LongAdder

  final val NotCoded = Int.MinValue
  private final val Flag = 0
  private final val Int8 = 1
  private final val Int16 = 2
  private final val Int32 = 3
  private final val Int64 = 4
  private final val Float32 = 5
  private final val Float64 = 6
  private final val Text = 7
  private final val Bytes = 8
  private final val Exact = 9

  private val Wrapper = "org.apache.spark.sql.execution.datasources.parquet.ParquetDictionary"
  private val WrapperOf = dictionaryField(classOf[WritableColumnVector].getName)
  private val InnerOf = dictionaryField(Wrapper)

  /** Null on a Spark that lacks the field, where every value is then decoded. */
  private def dictionaryField(className: String): MethodHandle = Try {
    val field = Class.forName(className).getDeclaredField("dictionary")
    field.setAccessible(true)
    MethodHandles.lookup.unreflectGetter(field).asType(MethodType.genericMethodType(1))
  }.getOrElse(null)

  private def kindOf(dataType: DataType): Int = dataType match {
    case BooleanType | NullType => Flag
    case ByteType => Int8
    case ShortType => Int16
    case IntegerType | DateType => Int32
    case LongType | TimestampType | TimestampNTZType => Int64
    case FloatType => Float32
    case DoubleType => Float64
    case _: StringType => Text
    case BinaryType => Bytes
    case _: DecimalType => Exact
    case other => throw new IllegalStateException(s"No coder takes ${other.simpleString}")
  }
}
