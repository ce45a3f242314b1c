package sparkcat.folds

import org.apache.spark.sql.{Column, DataFrame, Dataset}

import sparkcat.keys.Input
import sparkcat.plan.Frames
import sparkcat.scan.Field

/** The folds that were asked for. */
private[sparkcat] final case class Folding(count: Int, seed: Long, foldCol: Option[Input])

/** Statistics by fold, and the way to give each row the fold that it was counted in. */
private[sparkcat] final class FoldedCounts private (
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

private[sparkcat] object FoldedCounts {
  def apply(rows: SettledRows, pass: MeanPass, folding: Folding): FoldedCounts = {
    val dealing = new Dealing(rows, pass)
    val (keys, label) =
      (pass.inputs.flatMap(_.fields).distinct, pass.measures.label.get.input.fields)
    def drawBy(identity: Seq[Field], witnesses: Seq[Field]) =
      Draw(folding.count, folding.seed, identity, witnesses, dealing.inTurn(folding.count))
    def counted(draw: Draw) = {
      val prints = new Fingerprints(pass.context)
      new FoldedCounts(
        pass.count(rows.scan, Some(CountedDraw(draw, Some(prints)))),
        rows,
        draw,
        prints)
    }

    folding.foldCol match {
      case Some(column) =>
        val draw =
          drawBy(column.fields, label ++ keys).copy(asGiven = Draw.canBeGiven(column.dataType))
        val first = counted(draw)
        // Such as midnights, which are all equal modulo 5.
        Option
          .when(first.counts.labelledFolds < folding.count)(dealing.evenly(draw))
          .collect { case (dealt, filled) if filled > first.counts.labelledFolds => counted(dealt) }
          .getOrElse(first)
      case None =>
        val taken = keys ++ pass.measures.fields
        val others = IdentitySearch.candidates(rows.steadyColumns.filterNot(taken.contains))
        val sample = new RowSample(rows, keys ++ label ++ others)
        def stratified(draw: Draw) = counted(
          if (dealing.isNeedless(sample)) draw else dealing.evenly(draw)._1)
        new IdentitySearch(sample, keys, label, others).choices
          .map(identity => stratified(drawBy(identity, label)))
          .find(folded =>
            folded.counts.labelledFolds > 1 && Spread.isLikeChance(folded.counts, pass.statistic))
          .getOrElse(stratified(drawBy(Seq(rows.number()), label ++ keys)))
    }
  }
}
