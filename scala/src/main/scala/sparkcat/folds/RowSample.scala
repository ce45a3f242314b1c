package sparkcat.folds

import org.apache.spark.sql.catalyst.InternalRow

import sparkcat.bytes.Memory
import sparkcat.keys.KeyIndex
import sparkcat.scan.Field

/** A column of a sample, or several together, as a hash for each row. */
private final class Hashes(val values: Array[Long]) {
  lazy val distinct: Int = counts.length

  /** The rows of each distinct value. */
  lazy val counts: Array[Int] = {
    val index = KeyIndex(isLong = true, values.length)
    val (ids, rows) = (index.inserter, new Array[Int](values.length))
    for (row <- values.indices) rows(ids.ofLong(values(row))) += 1
    rows.take(index.size)
  }

  def and(other: Hashes): Hashes = mapped(row => Memory.mix(values(row)) + other.values(row))

  /** The same values, each from some other row. */
  def scrambled: Hashes = mapped(row => values(Math.floorMod(Memory.mix(row + 1L), values.length)))

  private def mapped(value: Int => Long): Hashes = {
    val result = new Array[Long](values.length)
    for (row <- result.indices) result(row) = value(row)
    new Hashes(result)
  }
}

/** The first rows of a training frame. They guide choices that no value's safety rests on. */
private final class RowSample(rows: SettledRows, fields: Seq[Field]) {
  private val ordinals = fields.distinct.zipWithIndex.toMap
  private val taken: Array[InternalRow] = FirstRows(
    rows.plan(frame => frame.select(fields.distinct.map(_.copy(hashed = true).in(frame)): _*)),
    RowSample.MaxRows)

  def size: Int = taken.length

  def apply(fields: Seq[Field]): Hashes = fields
    .map { field =>
      val (values, at) = (new Array[Long](size), ordinals(field))
      for (row <- values.indices) values(row) = taken(row).getLong(at)
      new Hashes(values)
    }
    .reduce(_ and _)
}

private object RowSample {
  private val MaxRows = 8192
}
