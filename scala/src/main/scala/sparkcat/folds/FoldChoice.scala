package sparkcat.folds

import sparkcat.keys.Input
import sparkcat.model.Counts
import sparkcat.scan.Field

/** Counts the rows under the first identity that proves sound. */
private[sparkcat] final class FoldChoice(rows: SettledRows, pass: MeanPass, folding: Folding) {
  private val dealing = new Dealing(rows, pass)
  private val keys = pass.inputs.flatMap(_.fields).distinct
  private val label = pass.measures.label.get.input.fields

  def count(): FoldedCounts = folding.foldCol.fold(atRandom())(byColumn)

  private def byColumn(column: Input): FoldedCounts = {
    val draw = drawBy(column.fields, label ++ keys).copy(asGiven = Draw.canBeGiven(column.dataType))
    val first = counted(draw)
    // Such as midnights, which are all equal modulo 5.
    Option
      .when(first.counts.labelledFolds < folding.count)(dealing.evenly(draw))
      .collect { case (dealt, filled) if filled > first.counts.labelledFolds => counted(dealt) }
      .getOrElse(first)
  }

  private def atRandom(): FoldedCounts = {
    val others = candidates(rows.steadyColumns)
    val sample = new RowSample(rows.plan, keys ++ label ++ others)
    lazy val isEven = dealing.isNeedless(sample)
    def stratified(draw: Draw) = counted(if (isEven) draw else dealing.evenly(draw)._1)
    val sound = for {
      identity <- new IdentitySearch(sample, keys, label, others).choices
      folded = stratified(drawBy(identity, label))
      if spreadsWell(folded.counts, isWholeRow = keys.forall(identity.contains))
    } yield folded
    if (sound.hasNext) sound.next()
    else if (unsteadyColumnsShowCopies) {
      rows.store()
      atRandom()
    } else stratified(drawBy(Seq(rows.number()), label ++ keys))
  }

  /** Rows that are equal in all columns are copies, however unevenly they fill the folds. */
  private def spreadsWell(counts: Counts, isWholeRow: Boolean): Boolean =
    counts.labelledFolds > 1 && Spread.mixesKeys(counts, pass.statistic) &&
      (isWholeRow || Spread.isEven(counts.totals, pass.statistic))

  /** Such as an id that the plan makes before it oversamples. */
  private def unsteadyColumnsShowCopies: Boolean = {
    val others = candidates(rows.unsteadyColumnsOfUser)
    others.nonEmpty &&
    new IdentitySearch(
      new RowSample(rows.planOnce, keys ++ label ++ others),
      keys,
      label,
      others).showsCopies
  }

  private def candidates(columns: Seq[Field]): Seq[Field] = {
    val taken = keys ++ pass.measures.fields
    IdentitySearch.candidates(
      columns.filterNot(field => taken.contains(field) || field.path.head == label.head.path.head))
  }

  private def drawBy(identity: Seq[Field], witnesses: Seq[Field]): Draw =
    Draw(folding.count, folding.seed, identity, witnesses, dealing.inTurn(folding.count))

  private def counted(draw: Draw): FoldedCounts = {
    val prints = new Fingerprints(pass.context)
    new FoldedCounts(
      pass.count(rows.scan, Some(CountedDraw(draw, Some(prints)))),
      rows,
      draw,
      prints)
  }
}
