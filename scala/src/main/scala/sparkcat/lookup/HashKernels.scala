package sparkcat.lookup

import java.math.BigDecimal
import java.nio.charset.StandardCharsets.{UTF_16LE, UTF_8}

import org.apache.spark.sql.types.{BooleanType, DataType, DoubleType, FloatType}

import sparkcat.bytes.{GrowingBytes, Memory}
import sparkcat.plan.{CoderFactory, Kernel, KernelFactory, SparseVectorRow, VectorKernel}
import sparkcat.scan.{Coder, NumberCoder}

private[sparkcat] final case class HashedInput(
    name: String,
    dataType: DataType,
    categorical: Boolean)

/** Hashes a row into a sparse vector. Entries that collide are added in the order of `inputs`. */
private[sparkcat] final case class HashKernels(inputs: Seq[HashedInput], size: Int, alink: Boolean)
    extends KernelFactory {

  override def name: String = "sparkcat_hash"
  override def givesVector: Boolean = true
  override def canFail: Boolean =
    inputs.exists(in => !in.categorical && (in.dataType == DoubleType || in.dataType == FloatType))

  override def pureCoder(input: Int): Option[CoderFactory] =
    Option.when(inputs(input).categorical)(CategoryBuckets(inputs(input), size, alink))

  override def newKernel(): Kernel = {
    val amounts = Array.fill(inputs.size)(1.0)
    val coders = inputs.zipWithIndex.map { case (input, i) =>
      pureCoder(i).fold[Coder](
        new NumberBucket(input.name, new Buckets(input.name, size, alink).ofText(""), amounts, i))(
        _.newCoder(strict = true))
    }
    new HashKernel(coders.toArray, amounts, size)
  }
}

private final case class CategoryBuckets(input: HashedInput, size: Int, alink: Boolean)
    extends CoderFactory {
  override def newCoder(strict: Boolean): Coder =
    new CategoryBucket(new Buckets(input.name + "=", size, alink), input.dataType)
}

/** The bucket of `prefix` followed by a value's text. */
private final class Buckets(prefix: String, size: Int, alink: Boolean) {
  private val charset = if (alink) UTF_16LE else UTF_8
  private val buffer = new GrowingBytes(64)
  buffer.put(prefix.getBytes(charset))
  private val prefixLength = buffer.length
  private val digits = new Array[Byte](20)

  def ofText(text: String): Int = {
    buffer.put(text.getBytes(charset))
    finish()
  }

  def ofUtf8(base: AnyRef, offset: Long, length: Int): Int =
    if (!isAscii(base, offset, length)) ofText(Memory.text(base, offset, length))
    else ofAscii(base, offset, length)

  def ofWhole(value: Long): Int =
    if (value < 0) ofText(value.toString)
    else {
      var rest = value
      var start = digits.length
      do {
        start -= 1
        digits(start) = ('0' + rest % 10).toByte
        rest /= 10
      } while (rest > 0)
      ofAscii(digits, Memory.ArrayStart + start, digits.length - start)
    }

  private def ofAscii(base: AnyRef, offset: Long, length: Int): Int = {
    var at = if (alink) 0 else length
    while (at < length) {
      buffer.putByte(Memory.byte(base, offset + at).toInt)
      buffer.putByte(0)
      at += 1
    }
    if (!alink) buffer.put(base, offset, length)
    finish()
  }

  private def isAscii(base: AnyRef, offset: Long, length: Int): Boolean = {
    var at = 0
    while (at + 8 <= length && (Memory.long(base, offset + at) & 0x8080808080808080L) == 0) at += 8
    while (at < length && Memory.byte(base, offset + at) >= 0) at += 1
    at == length
  }

  private def finish(): Int = {
    val hash = Memory.murmur3(buffer.array, Memory.ArrayStart, buffer.length, if (alink) 0 else 42)
    buffer.length = prefixLength
    Math.floorMod(if (alink) math.abs(hash) else hash, size)
  }
}

private final class CategoryBucket(buckets: Buckets, dataType: DataType) extends Coder {
  private val isFlag = dataType == BooleanType

  override def ofNull(): Int = -1
  override def ofLong(value: Long): Int =
    if (isFlag) buckets.ofText((value != 0).toString) else buckets.ofWhole(value)
  override def ofDouble(value: Double): Int =
    buckets.ofText(if (dataType == FloatType) value.toFloat.toString else value.toString)
  override def ofDecimal(value: BigDecimal): Int = buckets.ofText(value.toString)
  override def ofBytes(base: AnyRef, offset: Long, length: Int): Int =
    buckets.ofUtf8(base, offset, length)
}

private final class NumberBucket(column: String, bucket: Int, amounts: Array[Double], position: Int)
    extends NumberCoder {
  override def isPure: Boolean = false
  override def ofNull(): Int = -1

  override protected def ofNumber(value: Double): Int =
    if (java.lang.Double.isFinite(value)) {
      amounts(position) = value
      bucket
    } else if (value.isNaN) ofNull()
    else
      throw new IllegalArgumentException(
        s"Column '$column' has the value $value, which no model takes. Replace it with null, or clip it.")
}

private final class HashKernel(inputs: Array[Coder], amounts: Array[Double], size: Int)
    extends VectorKernel(inputs) {
  private val RankedUpTo = 24
  private val entries, sorted = new Array[Long](amounts.length)
  private val indices = new Array[Int](amounts.length)
  private val values = new Array[Double](amounts.length)
  private val vector = new SparseVectorRow(size, amounts.length)

  override def get(): AnyRef = {
    var count = 0
    var input = 0
    while (input < codes.length) {
      entries(count) = codes(input).toLong << 32 | input
      if (codes(input) >= 0) count += 1
      input += 1
    }
    sort(count)
    var stored = 0
    var i = 0
    while (i < count) {
      val index = (sorted(i) >>> 32).toInt
      val amount = amounts(sorted(i).toInt)
      if (stored > 0 && indices(stored - 1) == index) values(stored - 1) += amount
      else {
        indices(stored) = index
        values(stored) = amount
        stored += 1
      }
      i += 1
    }
    vector.set(indices, values, stored)
    vector.result
  }

  /** Hashes defeat branch prediction, so a few entries are placed by counting the smaller ones. */
  private def sort(count: Int): Unit =
    if (count > RankedUpTo) {
      System.arraycopy(entries, 0, sorted, 0, count)
      java.util.Arrays.sort(sorted, 0, count)
    } else {
      var i = 0
      while (i < count) {
        var rank = 0L
        var j = 0
        while (j < count) {
          rank += (entries(j) - entries(i)) >>> 63
          j += 1
        }
        sorted(rank.toInt) = entries(i)
        i += 1
      }
    }
}
