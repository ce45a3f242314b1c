package sparkcat.tabular

import sparkcat.statistics.Summary

/** What all rows show of a column. Tasks gather it in one array: a [[Summary]], then the numbers below. */
private final class ColumnProfile(cell: Array[Double], rows: Long) {
  import ColumnProfile._

  def isConstant: Boolean = cell(LeastCode) >= cell(GreatestCode)
  def isWhole: Boolean = cell(Fractions) == 0
  def hasMissing: Boolean = Summary.count(cell) < rows
  def keyBytes: Double = cell(KeyBytes) / math.max(cell(Keys), 1)
  def summary: Array[Double] = cell.take(LeastCode)
}

private object ColumnProfile {
  private val summary = Summary(0)
  private final val LeastCode = 6
  private final val GreatestCode = 7
  private final val Fractions = 8
  private final val Keys = 9
  private final val KeyBytes = 10

  def empty: Array[Double] =
    Array.tabulate(KeyBytes + 1)(i => if (i == LeastCode) Double.MaxValue else 0)

  def add(
      cell: Array[Double],
      codes: Array[Int],
      numbers: Option[Array[Double]],
      count: Int): Unit = {
    if (cell(LeastCode) >= cell(GreatestCode)) for (row <- 0 until count) {
      cell(LeastCode) = math.min(cell(LeastCode), codes(row).toDouble)
      cell(GreatestCode) = math.max(cell(GreatestCode), codes(row).toDouble)
    }
    for (values <- numbers) {
      summary.merge(cell, 0, Summary.of(values, count), 0)
      if (cell(Fractions) == 0)
        for (row <- 0 until count)
          if ((values(row) - math.rint(values(row))).abs > 0) cell(Fractions) = 1
    }
  }

  def noteKeys(cell: Array[Double], keys: Long, bytes: Long): Unit = {
    cell(Keys) = keys.toDouble
    cell(KeyBytes) = bytes.toDouble
  }

  def merged(cells: Seq[Array[Double]]): Array[Double] = {
    val all = empty
    for (cell <- cells) {
      summary.merge(all, 0, cell, 0)
      all(LeastCode) = math.min(all(LeastCode), cell(LeastCode))
      all(GreatestCode) = math.max(all(GreatestCode), cell(GreatestCode))
      for (i <- Fractions to KeyBytes) all(i) += cell(i)
    }
    all
  }
}
