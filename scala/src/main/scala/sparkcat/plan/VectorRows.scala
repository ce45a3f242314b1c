package sparkcat.plan

import org.apache.spark.sql.catalyst.expressions.{UnsafeArrayData, UnsafeRow}
import org.apache.spark.unsafe.Platform

import sparkcat.bytes.Memory

/**
 * An ML vector in Spark's binary form, (type, size, indices, values), rewritten for each row so
 * that no object is allocated and Spark copies it out in one move.
 */
private[sparkcat] sealed abstract class VectorRow(capacity: Int) {
  protected final val FieldsEnd = 40
  protected final val bytes = new Array[Byte](FieldsEnd + 2 * arrayBytes(capacity, 8))
  protected final val row = new UnsafeRow(4)
  row.pointTo(bytes, bytes.length)

  protected final def arrayBytes(count: Int, elementBytes: Int): Int =
    UnsafeArrayData.calculateHeaderPortionInBytes(count) + (count * elementBytes + 7) / 8 * 8

  /** Lays out an array with no nulls at `start`, and gives the address of its first element. */
  protected final def startArray(field: Int, start: Int, count: Int, elementBytes: Int): Long = {
    val size = arrayBytes(count, elementBytes)
    val header = UnsafeArrayData.calculateHeaderPortionInBytes(count)
    val at = Memory.ArrayStart + start
    // The padding too must be zero: Spark compares and hashes rows by their bytes.
    Platform.putLong(bytes, at + size - 8, 0L)
    java.util.Arrays.fill(bytes, start + 8, start + header, 0.toByte)
    Platform.putLong(bytes, at, count.toLong)
    row.setLong(field, start.toLong << 32 | size.toLong)
    row.setTotalSize(start + size)
    at + header
  }

  final def result: AnyRef = row
}

private[sparkcat] final class DenseVectorRow(size: Int) extends VectorRow(size) {
  row.setByte(0, 1)
  row.setNullAt(1)
  row.setNullAt(2)
  private val values = startArray(3, FieldsEnd, size, 8)

  def update(position: Int, value: Double): Unit =
    Platform.putDouble(bytes, values + 8L * position, value)
}

private[sparkcat] final class SparseVectorRow(size: Int, capacity: Int)
    extends VectorRow(capacity) {
  row.setInt(1, size)
  private var stored = -1
  private var indicesAt = 0L
  private var valuesAt = 0L

  /** Takes the first `count` entries, whose indices must ascend. */
  def set(indices: Array[Int], values: Array[Double], count: Int): Unit = {
    if (count != stored) {
      stored = count
      indicesAt = startArray(2, FieldsEnd, count, 4)
      valuesAt = startArray(3, FieldsEnd + arrayBytes(count, 4), count, 8)
    }
    var i = 0
    while (i < count) {
      Platform.putInt(bytes, indicesAt + 4L * i, indices(i))
      Platform.putDouble(bytes, valuesAt + 8L * i, values(i))
      i += 1
    }
  }
}
