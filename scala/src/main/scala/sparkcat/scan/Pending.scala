package sparkcat.scan

import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector
import org.apache.spark.sql.vectorized.ColumnVector

import sparkcat.bytes.{GrowingBytes, Memory}

/** Up to [[Cursor.MaxRows]] rows of a batch: `count` entries of `rows`, starting at `from`. */
private[sparkcat] final class Chosen {
  private[scan] var rows: Array[Int] = Array.emptyIntArray
  private[scan] var from, count = 0
  private[scan] val pending = new Pending
  private var everyRow = Array.emptyIntArray

  def apply(i: Int): Int = rows(from + i)

  def among(rows: Array[Int], from: Int, count: Int): Chosen = {
    this.rows = rows
    this.from = from
    this.count = count
    this
  }

  /** The neighbouring rows from `first` on. */
  def run(first: Int, count: Int): Chosen = {
    if (everyRow.length < first + count) everyRow = Array.range(0, 2 * (first + count))
    among(everyRow, first, count)
  }
}

/** The chosen rows that no dictionary could answer, and room to gather their values. */
private final class Pending {
  val places, rows, codes: Array[Int] = new Array[Int](Cursor.MaxRows)
  private val numbers = new Array[Long](Cursor.MaxRows)
  private val slices = new Slices
  private val copies = new GrowingBytes(1024)

  /** Lists the rows whose answer is missing, and counts them. */
  def list(chosen: Chosen, answers: Array[Int], at: Int): Int = {
    val end = at + chosen.count
    var i = at
    while (i < end && answers(i) != Pending.NotCoded) i += 1
    var missing = 0
    while (i < end) {
      places(missing) = i
      rows(missing) = chosen(i - at)
      // NotCoded is the one int that is negative and one above a positive: no branch to mispredict.
      missing += (answers(i) & ~(answers(i) - 1)) >>> 31
      i += 1
    }
    missing
  }

  def longs(vector: ColumnVector, count: Int, wide: Boolean): Array[Long] = {
    var i = 0
    while (i < count) {
      numbers(i) = if (wide) vector.getLong(rows(i)) else vector.getInt(rows(i)).toLong
      i += 1
    }
    numbers
  }

  /** Null if they are too long to copy. */
  def texts(vector: ColumnVector, count: Int): Slices = {
    var i = 0
    vector match {
      case plain: OnHeapColumnVector if !plain.hasDictionary =>
        slices.bytes = plain.arrayData.getByteBuffer(0, 0).array
        while (i < count) {
          slices.offsets(i) = Memory.ArrayStart + plain.getArrayOffset(rows(i))
          slices.lengths(i) = plain.getArrayLength(rows(i))
          i += 1
        }
      case _ =>
        copies.length = 0
        while (i < count) {
          val text = vector.getUTF8String(rows(i))
          if (text.numBytes > Cursor.MaxBytes - copies.length) return null
          slices.offsets(i) = Memory.ArrayStart + copies.length
          slices.lengths(i) = text.numBytes
          copies.put(text.getBaseObject, text.getBaseOffset, text.numBytes)
          i += 1
        }
        slices.bytes = copies.array
    }
    slices
  }
}

private object Pending {
  final val NotCoded = Int.MinValue
}
