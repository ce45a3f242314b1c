package sparkcat.folds

import org.apache.spark.sql.functions.spark_partition_id
import org.apache.spark.sql.{Column, DataFrame, Dataset}

import sparkcat.aggregation.{FoldRule, Label}
import sparkcat.keys.Input
import sparkcat.plan.Frames

/** The folds that were asked for. */
private[sparkcat] final case class Folding(count: Int, seed: Long, foldCol: Option[Input])

/**
 * Training rows, each with a fold that is the same when it is counted, when it is looked up, and in
 * every later action.
 */
private[sparkcat] final class FoldedRows private (
    rows: Dataset[_],
    width: Int,
    val rule: FoldRule,
    layout: Option[FixedLayout]) {

  def plan(query: Dataset[_] => DataFrame): DataFrame = layout.fold(query(rows))(_.plan(query))

  /** The rows with the columns that `outputs` makes of a frame and its fold. */
  def extended(outputs: (Dataset[_], Column) => Seq[Column]): DataFrame = {
    def extend(frame: Dataset[_]): DataFrame = {
      // The partition's number makes the call nondeterministic, so Spark never moves or repeats it.
      val inputs = rule.fields.map(_.in(frame)) ++ layout.map(_ => spark_partition_id())
      val fold = Frames.call(FoldKernels(rule, layout.nonEmpty), inputs)
      val folded = frame.select(Frames.columns(frame).take(width) :+ fold.as(FoldedRows.Helper): _*)
      val columns = Frames.columns(folded)
      Frames.select(folded, columns.init ++ outputs(folded, columns.last))
    }
    layout.fold(extend(rows))(_.extended(extend))
  }
}

private[sparkcat] object FoldedRows {
  private val Helper = "sparkcat fold"

  def apply(frame: Dataset[_], label: Label, folding: Folding): FoldedRows = {
    import folding.{count, foldCol, seed}
    val width = frame.schema.size
    def pinned =
      PinnedRows.ranked(frame, Helper, seed, label.input.fields)(() => label.classCoders())
    foldCol match {
      case Some(input) =>
        val rows = if (FixedLayout.isRepeatable(frame)) frame.toDF() else pinned
        new FoldedRows(rows, width, FoldByValue(input, count, seed), None)
      case None if FixedLayout.isOrdered(frame) =>
        new FoldedRows(
          frame,
          width,
          FoldByPosition(label, count, seed),
          Some(new FixedLayout(frame)))
      case None =>
        val rows = pinned
        val rank = Input.at(Helper, Seq(width), rows.schema.last.dataType)
        new FoldedRows(rows, width, FoldByValue(rank, count, seed), None)
    }
  }
}
