package sparkcat.aggregation

import org.apache.spark.sql.Dataset

import sparkcat.keys.Input
import sparkcat.scan.{Cursor, Reader, Scan}
import sparkcat.statistics.Moments

/** The moments and extremes of numeric columns, all in one pass. Null and NaN are left out. */
private[sparkcat] object ColumnSummary {
  val moments: Moments = Moments(weighted = false)
  val Min: Int = moments.width
  val Max: Int = Min + 1
  val Width: Int = Max + 1

  /** `Width` doubles for each input: a cell of [[moments]], the least value and the greatest. */
  def of(frame: Dataset[_], inputs: Seq[Input]): Seq[Array[Double]] = {
    val scan = Scan(inputs.flatMap(_.fields))(_(frame))
    val parts = scan.run((_, cursor) => Iterator(summarize(cursor, inputs)))(_.collect())
    // In partition order, so that the same data gives the same bits.
    inputs.indices.map(i => parts.foldLeft(empty)((sum, part) => merge(sum, part(i))))
  }

  private def empty: Array[Double] =
    new Array[Double](Min) :+ Double.PositiveInfinity :+ Double.NegativeInfinity

  private def merge(into: Array[Double], from: Array[Double]): Array[Double] = {
    moments.merge(into, 0, from, 0)
    into(Min) = math.min(into(Min), from(Min))
    into(Max) = math.max(into(Max), from(Max))
    into
  }

  private def summarize(cursor: Cursor, inputs: Seq[Input]): Array[Array[Double]] = {
    val columns = Array.fill(inputs.size)(new NumberColumn)
    val readers = inputs.lazyZip(columns).map((in, column) => new Reader(in.fields, Seq(column)))
    val summaries = Array.fill(inputs.size)(empty)
    val all = readers.toArray
    for (count <- Iterator.continually(cursor.read(all, Cursor.MaxRows)).takeWhile(_ > 0))
      for (i <- columns.indices) {
        merge(summaries(i), summarize(columns(i).values, count))
        columns(i).rewind()
      }
    summaries
  }

  /** Sums in registers, around the chunk's first value. */
  private def summarize(values: Array[Double], count: Int): Array[Double] = {
    var row = 0
    while (row < count && values(row).isNaN) row += 1
    if (row == count) return empty
    val pivot = values(row)
    var weight, sum, squares = 0.0
    var least, greatest = pivot
    while (row < count) {
      val value = values(row)
      if (!value.isNaN) {
        weight += 1
        sum += value - pivot
        squares += (value - pivot) * (value - pivot)
        if (value < least) least = value
        if (value > greatest) greatest = value
      }
      row += 1
    }
    Array(weight, pivot, sum, squares, least, greatest)
  }
}
