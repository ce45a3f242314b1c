package sparkcat.aggregation

import org.apache.spark.sql.Dataset

import sparkcat.keys.Input
import sparkcat.scan.{Cursor, Reader, Scan}
import sparkcat.statistics.Summary

/** Summarizes numeric columns, all in one pass. */
private[sparkcat] object ColumnSummary {

  /** A cell of [[Summary]] for each input. */
  def of(frame: Dataset[_], inputs: Seq[Input]): Seq[Array[Double]] = {
    val scan = Scan(inputs.flatMap(_.fields))(_(frame))
    val parts = scan.run((_, cursor) => Iterator(summarize(cursor, inputs)))(_.collect())
    val cells = Array.fill(inputs.size)(new Array[Double](Summary.width))
    // In partition order, so that the same data gives the same bits.
    for (part <- parts; i <- cells.indices) Summary.merge(cells(i), 0, part(i), 0)
    cells.toSeq
  }

  private def summarize(cursor: Cursor, inputs: Seq[Input]): Array[Array[Double]] = {
    val columns = Array.fill(inputs.size)(new NumberColumn)
    val readers = inputs.lazyZip(columns).map((in, column) => new Reader(in.fields, Seq(column)))
    val cells = Array.fill(inputs.size)(new Array[Double](Summary.width))
    val all = readers.toArray
    for (count <- Iterator.continually(cursor.read(all, Cursor.MaxRows)).takeWhile(_ > 0))
      for (i <- columns.indices) {
        Summary.merge(cells(i), 0, Summary.of(columns(i).values, count), 0)
        columns(i).rewind()
      }
    cells
  }
}
