package sparkcat.tabular

import sparkcat.model.{Blending, Encoding, Fitted, Formula, Hierarchy, MeanFormula, Scale}
import sparkcat.statistics.{LabelStatistic, Limits, Summary, Table}

/** A category's values are its mean labels, if there is a label, and then the log of its share of the rows. */
private[sparkcat] final class TableFormula(means: Int, perFold: Boolean) extends Formula {
  override def key: String = "table"

  override def encode(fitted: Fitted, position: Int): Encoding = {
    val table = fitted.inputs(position).leaves
    table.statistic match {
      case _: Summary =>
        new Scale(minMax = false, withMean = true, withStd = true).encode(fitted, position)
      case label: LabelStatistic =>
        val flat = (_: Int) => Hierarchy(Nil, None)
        val formula = new MeanFormula(
          label,
          Blending(sigmoid = false, None, 0),
          means,
          flat,
          Limits(),
          perFold,
          woe = false)
        withShares(
          fitted,
          table,
          formula.encode(fitted.copy(params = Map("poolRare" -> "true")), position))
      case _ => withShares(fitted, table, new Encoding(Array.emptyDoubleArray, width = 0))
    }
  }

  /** Half a row is added, so that a key with no rows has a value, and the same one in each fold. */
  private def withShares(fitted: Fitted, table: Table, labels: Encoding): Encoding = {
    val (folds, width) = (table.folds, labels.width + 1)
    def outside(of: Table, id: Int, fold: Int) = {
      var weight = 0.0
      var other = 0
      while (other < folds) {
        if (other != fold || folds == 1) weight += of.stats(id * of.stride + other * of.cellWidth)
        other += 1
      }
      weight
    }
    val totals = Array.tabulate(folds)(outside(fitted.totals, 0, _))
    val values = new Array[Double]((table.size + 1) * folds * width)
    for (row <- 0 until (table.size + 1) * folds) {
      val share =
        if (row / folds < table.size) outside(table, row / folds, row % folds) / totals(row % folds)
        else 0
      System.arraycopy(labels.values, row * labels.width, values, row * width, labels.width)
      values(row * width + labels.width) = math.log(share + 0.5 / fitted.rows)
    }
    new Encoding(values, width, folds, smoothing = labels.smoothing)
  }
}
