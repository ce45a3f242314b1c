package sparkcat.folds

import org.apache.spark.SparkContext

import sparkcat.aggregation.{Budget, Counted, FoldRule, Job, Key, Measures}
import sparkcat.keys.Input
import sparkcat.model.{Counts, FittedInput, Hierarchy, Tree}
import sparkcat.scan.{Field, Scan}
import sparkcat.statistics.{LabelStatistic, Limits, Table}

/** The aggregation of a label by category, over all rows or by fold. */
private[sparkcat] final case class MeanPass(
    context: SparkContext,
    inputs: Seq[Input],
    hierarchies: Seq[Hierarchy],
    measures: Measures,
    limits: Seq[Limits],
    budget: Budget,
    timeZone: String) {

  def statistic: LabelStatistic = measures.statistic.asInstanceOf[LabelStatistic]

  /** For each input, the table of each level. */
  lazy val keys: Seq[Seq[Key]] =
    inputs.zip(hierarchies).zip(trees).zip(limits).map {
      case (((input, hierarchy), tree), limits) =>
        // An ancestor is its leaves' prior, so it must outlast them.
        hierarchy.ancestors.indices.map(depth =>
          Key(input.prefix(depth + 1), Limits(limits.minCount))) :+
          Key(input, limits.copy(pinned = tree.map(_.leaves)))
    }

  private lazy val trees =
    inputs.lazyZip(hierarchies).map((in, of) => of.tree(in.name, in.keyType, timeZone))

  def count(scan: Seq[Field] => Scan, folds: Option[FoldRule] = None): Counts = {
    val counted =
      aggregate(Job(keys.flatten.toIndexedSeq, measures.copy(foldRule = folds)), scan).requireRows()
    val tables = counted.tables.iterator
    val fitted = inputs.zip(keys).zip(trees).map { case ((input, keys), tree) =>
      val levels = keys.map(_ => tables.next()).toVector
      tree.foreach(addLeaves(_, levels.last))
      FittedInput(input.name, input.keyType, levels)
    }
    Counts(fitted.toIndexedSeq, counted.totals, counted.rows)
  }

  private[folds] def aggregate(job: Job, scan: Seq[Field] => Scan): Counted =
    Counted(context, scan, job, budget.copy(valueWidth = budget.valueWidth * job.measures.folds))

  /** A leaf with no rows still needs a place for its ancestor's value. */
  private def addLeaves(tree: Tree, table: Table): Unit = {
    val inserter = table.index.inserter
    for (leaf <- 0 until tree.leaves.size) tree.leaves.emit(leaf, inserter)
    table.reserve(table.size)
  }
}
