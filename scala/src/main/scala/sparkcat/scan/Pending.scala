package sparkcat.scan

import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector
import org.apache.spark.sql.vectorized.ColumnVector

import sparkcat.bytes.{GrowingBytes, Memory}

/** The rows of a chunk that no dictionary could answer, and room to gather their values. */
private[sparkcat] final class Pending {
  val places, rows, codes: Array[Int] = new Array[Int](Cursor.MaxRows)
  private val numbers = new Array[Long](Cursor.MaxRows)
  private val slices = new Slices
  private val copies = new GrowingBytes(1024)

  /** Lists the rows whose answer is missing, and counts them. */
  def list(chunk: Array[Int], from: Int, count: Int, answers: Array[Int]): Int = {
    var i = 0
    while (i < count && answers(i) != Feed.NotCoded) i += 1
    var missing = 0
    while (i < count) {
      places(missing) = i
      rows(missing) = chunk(from + i)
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
