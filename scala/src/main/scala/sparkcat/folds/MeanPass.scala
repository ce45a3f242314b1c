package sparkcat.folds

import org.apache.spark.sql.Dataset

import sparkcat.aggregation.{Aggregation, Budget, Job, Key, Measures, Tally}
import sparkcat.keys.Input
import sparkcat.model.{Fitted, FittedInput, Hierarchy, Tree}
import sparkcat.scan.Scan
import sparkcat.statistics.{LabelStatistic, Limits, Table}

/** The aggregation of a MeanEncoder over one frame: for fit, and again by fold for training values. */
private[sparkcat] final case class MeanPass(
    inputs: Seq[Input],
    hierarchies: Seq[Hierarchy],
    measures: Measures,
    limits: Limits,
    budget: Budget,
    timeZone: String) {

  def folded(frame: Dataset[_], folding: Folding): FoldedRows =
    FoldedRows(frame, measures.label.get, folding)

  def run(frame: Dataset[_], folded: Option[FoldedRows]): (IndexedSeq[FittedInput], Tally) = {
    val trees = inputs.lazyZip(hierarchies).map((in, of) => of.tree(in.name, in.keyType, timeZone))
    val keys = inputs.lazyZip(hierarchies).lazyZip(trees).map { (input, hierarchy, tree) =>
      // An ancestor is its leaves' prior, so it must outlast them.
      hierarchy.ancestors.indices.map(depth =>
        Key(input.prefix(depth + 1), Limits(limits.minCount))) :+
        Key(input, limits.copy(pinned = tree.map(_.leaves)))
    }
    val job = Job(keys.flatten.toIndexedSeq, measures.copy(foldRule = folded.map(_.rule)))
    val scan = Scan(job.fields)(query => folded.fold(query(frame))(_.plan(query)))
    val perKey = budget.copy(valueWidth = budget.valueWidth * job.measures.folds)
    val tally = new Aggregation(frame.sparkSession.sparkContext, job, perKey).run(scan)
    val tables = tally.tables.iterator
    val fitted = inputs.lazyZip(keys).lazyZip(trees).map { (input, keys, tree) =>
      val levels = keys.map(_ => tables.next())
      tree.foreach(addLeaves(_, levels.last))
      FittedInput(input.name, input.keyType, levels)
    }
    (fitted.toIndexedSeq, tally)
  }

  /** A leaf with no rows still needs a place for its ancestor's value. */
  private def addLeaves(tree: Tree, table: Table): Unit = {
    val inserter = table.index.inserter
    for (leaf <- 0 until tree.leaves.size) tree.leaves.emit(leaf, inserter)
    table.reserve(table.size)
  }
}

private[sparkcat] object MeanPass {
  private val Tolerance = 1e-9

  def requireTwoFolds(totals: Table, foldCol: Option[String]): Unit = {
    val labelled = (0 until totals.folds).count(fold => totals.stats(fold * totals.cellWidth) > 0)
    if (labelled < 2)
      throw new IllegalArgumentException(
        s"Out-of-fold values need labels in at least two folds, and only $labelled has any. " +
          foldCol.fold("Fit on more rows")(name => s"Give foldCol '$name' more distinct values") +
          ", or set numFolds to 1.")
  }

  def requireTrainingFrame(fitted: Fitted, tally: Tally, statistic: LabelStatistic): Unit = {
    val before = fitted.totals.pooled(0)
    val now =
      if (tally.totals.size == 0) new Array[Double](statistic.width)
      else tally.totals.pooled(0)
    val spread = math.sqrt(statistic.scatter(before, 0) / before(0))
    def near(of: Array[Double] => Double, scale: Double): Boolean =
      (of(now) - of(before)).abs <= Tolerance * scale + 4 * math.ulp(of(before))
    val sameLabels = near(_(0), before(0)) &&
      (0 until statistic.outputs).forall(output => near(statistic.mean(_, 0, output), spread))
    if (tally.rows != fitted.rows || !sameLabels)
      throw new IllegalArgumentException(
        "transformTraining takes the frame that the model was fitted on, but this one has " +
          (if (tally.rows != fitted.rows) s"${tally.rows} rows and that had ${fitted.rows}"
           else "other label or weight totals") +
          ". Use transform for other data. If the frame changes between actions, save it before fit.")
  }
}
