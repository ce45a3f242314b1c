package sparkcat.model

import sparkcat.statistics.{LabelStatistic, Table}
import sparkcat.util.Parallel

/** What a pass over a frame found. */
private[sparkcat] final case class Counts(
    inputs: IndexedSeq[FittedInput],
    totals: Table,
    rows: Long) {
  def withoutFolds: Counts = if (totals.folds == 1) this
  else
    Counts(
      Parallel.map(inputs)(input => input.copy(levels = input.levels.map(_.withoutFolds))).toVector,
      totals.withoutFolds,
      rows)

  def labelledFolds: Int =
    (0 until totals.folds).count(fold => totals.stats(fold * totals.cellWidth) > 0)

  def requireTwoFolds(foldCol: Option[String]): Unit =
    if (labelledFolds < 2)
      throw new IllegalArgumentException(
        s"Out-of-fold values need labels in at least two folds, and only $labelledFolds has any. " +
          foldCol.fold("Fit on more rows")(name => s"Give foldCol '$name' more distinct values") +
          ", or set numFolds to 1.")

  def requireThoseOf(fitted: Fitted): Unit = {
    val (before, now) = (fitted.totals.pooled(0), totals.pooled(0))
    def near(of: Array[Double] => Double, scale: Double): Boolean =
      (of(now) - of(before)).abs <= 1e-9 * scale + 4 * math.ulp(of(before))
    val sameLabels = near(_(0), before(0)) && (totals.statistic match {
      case label: LabelStatistic =>
        val spread = math.sqrt(label.scatter(before, 0) / before(0))
        (0 until label.outputs).forall(output => near(label.mean(_, 0, output), spread))
      case _ => true
    })
    if (rows != fitted.rows || !sameLabels)
      throw new IllegalArgumentException(
        "transformTraining takes the frame that the model was fitted on, but this one has " +
          (if (rows != fitted.rows) s"$rows rows and that had ${fitted.rows}"
           else "other label or weight totals") +
          ". Use transform for other data. If the frame changes between actions, save it before " +
          "fit, or fit the encoder in a Pipeline.")
  }
}
