package sparkcat.folds

import org.apache.spark.sql.{Column, DataFrame, Dataset}

import sparkcat.keys.Input
import sparkcat.model.Counts
import sparkcat.plan.Frames

/** The folds that were asked for. */
private[sparkcat] final case class Folding(count: Int, seed: Long, foldCol: Option[Input])

/** Statistics by fold, and the way to give each row the fold that it was counted in. */
private[sparkcat] final class FoldedCounts private[folds] (
    val counts: Counts,
    rows: SettledRows,
    draw: Draw,
    prints: Fingerprints) {

  /** The rows with the columns that `outputs` makes of a frame and its fold. To be called once. */
  def extended(outputs: (Dataset[_], Column) => Seq[Column]): DataFrame = {
    val kernels = FoldKernels(draw, prints.broadcast())
    rows.extended(frame => Frames.call(kernels, draw.fields.map(_.in(frame))), outputs)
  }
}
