package sparkcat.tabular

/** What is still unexplained of a sample's labels: one column, or one for each of a few classes. */
private final class Residuals(
    targets: Seq[Array[Double]],
    weights: Array[Double],
    folds: Array[Int],
    foldCount: Int) {
  private val Smoothing = 10.0
  private val columns = targets.map(centered)

  /**
   * How surely the other folds of a row's group predict it, in standard errors. On noise it is about 0,
   * with a deviation of up to 1.4.
   */
  def evidence(groups: Groups): Double = {
    val sums = columns.map { residuals =>
      val (predicted, ids) = (predictions(groups, residuals), groups.ids)
      var agreement, variance = 0.0
      var row = 0
      while (row < ids.length) {
        val term = weights(row) * residuals(row) * predicted(ids(row) * foldCount + folds(row))
        agreement += term
        variance += term * term
        row += 1
      }
      (agreement, variance)
    }
    if (sums.exists(_._2 > 0)) sums.map(_._1).sum / math.sqrt(sums.map(_._2).sum) else 0
  }

  /** Takes out what the groups predict. */
  def explain(groups: Groups): Unit = for (residuals <- columns) {
    val predicted = predictions(groups, residuals)
    def at(row: Int) = predicted(groups.ids(row) * foldCount + folds(row))
    val agreement = sum(row => weights(row) * residuals(row) * at(row))
    if (agreement > 0) {
      val slope = agreement / sum(row => weights(row) * at(row) * at(row))
      for (row <- residuals.indices) residuals(row) -= slope * at(row)
    }
  }

  /** For each group and fold, the smoothed mean of the other folds. */
  private def predictions(groups: Groups, residuals: Array[Double]): Array[Double] = {
    val (sums, sizes) =
      (new Array[Double](groups.count * foldCount), new Array[Double](groups.count * foldCount))
    val ids = groups.ids
    var row = 0
    while (row < ids.length) {
      val cell = ids(row) * foldCount + folds(row)
      sums(cell) += weights(row) * residuals(row)
      sizes(cell) += weights(row)
      row += 1
    }
    var first = 0
    while (first < sums.length) {
      var all, size = 0.0
      var cell = first
      while (cell < first + foldCount) {
        all += sums(cell)
        size += sizes(cell)
        cell += 1
      }
      while (cell > first) {
        cell -= 1
        sums(cell) = (all - sums(cell)) / (size - sizes(cell) + Smoothing)
      }
      first += foldCount
    }
    sums
  }

  /** Within each fold, as folds by time or by group differ in level. */
  private def centered(target: Array[Double]): Array[Double] = {
    val (sums, sizes) = (new Array[Double](foldCount), new Array[Double](foldCount))
    for (row <- target.indices) {
      sums(folds(row)) += weights(row) * (target(row) - target(0))
      sizes(folds(row)) += weights(row)
    }
    Array.tabulate(target.length)(row =>
      target(row) - target(0) - sums(folds(row)) / sizes(folds(row)))
  }

  private def sum(term: Int => Double): Double = {
    var all = 0.0
    for (row <- weights.indices) all += term(row)
    all
  }
}
