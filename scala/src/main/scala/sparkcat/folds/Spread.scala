package sparkcat.folds

import sparkcat.model.Counts
import sparkcat.statistics.{ClassWeights, LabelStatistic, Table}

/**
 * Checks on all rows what a sample suggested: that a hash of some columns spreads observations as
 * chance would. One that describes the key would put all its rows in one fold, and lose its signal.
 */
private object Spread {
  private val KeysChecked = 20000

  def mixesKeys(counts: Counts, statistic: LabelStatistic): Boolean =
    counts.inputs.forall(input => mixes(input.leaves, statistic))

  /** A column may be null for just a class so rare that the sample had none of it. */
  private def isEvenByClass(totals: Table, statistic: LabelStatistic): Boolean = statistic match {
    case ClassWeights(first, classes, _) =>
      val cells = (0 until totals.folds).map(_ * totals.cellWidth).filter(totals.stats(_) > 0)
      (0 until classes).forall { label =>
        isEven(
          totals.folds,
          cells.map { at =>
            val share = statistic.mean(totals.stats, at, math.max(label - first, 0))
            statistic.rows(totals.stats, at) * (if (label < first) 1 - share else share)
          }
        )
      }
    case _ => true
  }

  private def isEven(folds: Int, rows: Seq[Double]): Boolean =
    rows.max <= (1.0 / folds + 0.1) * rows.sum + 2 * math.sqrt(rows.sum)

  def isEven(totals: Table, statistic: LabelStatistic): Boolean = {
    val rows =
      (0 until totals.folds).map(fold => statistic.rows(totals.stats, fold * totals.cellWidth))
    isEven(totals.folds, rows) && isEvenByClass(totals, statistic)
  }

  /**
   * Two rows of a key with different labels are no copies, so they should share a fold once in `folds`.
   * A cell's weight times its scatter is the sum over its pairs of their labels' squared distance.
   */
  private def mixes(table: Table, statistic: LabelStatistic): Boolean = {
    def pairs(stats: Array[Double], at: Int) =
      if (stats(at) > 0) stats(at) * statistic.scatter(stats, at) else 0
    var together, keys = 0.0
    for (id <- 0 until table.size by 1 + table.size / KeysChecked) {
      val all = pairs(table.pooled(id), 0)
      if (all > 0) {
        for (fold <- 0 until table.folds)
          together += pairs(table.stats, id * table.stride + fold * table.cellWidth) / all
        keys += 1
      }
    }
    val chance = 1.0 / table.folds
    together <= (chance + 0.25 * (1 - chance)) * keys + 1.5 * math.sqrt(keys)
  }
}
