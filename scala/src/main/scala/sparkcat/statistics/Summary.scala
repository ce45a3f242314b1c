package sparkcat.statistics

/** The moments of a numeric column, then its least value and its greatest. */
private[sparkcat] case object Summary extends Statistic {
  private val moments = Moments(weighted = false)
  private val Least = moments.width
  private val Greatest = Least + 1

  override def width: Int = Greatest + 1

  def count(cell: Array[Double]): Double = cell(0)
  def least(cell: Array[Double]): Double = cell(Least)
  def greatest(cell: Array[Double]): Double = cell(Greatest)
  def mean(cell: Array[Double]): Double = moments.mean(cell, 0, 0)
  def deviation(cell: Array[Double]): Double =
    math.sqrt(moments.scatter(cell, 0) / math.max(count(cell) - 1, 1))

  override def merge(into: Array[Double], at: Int, from: Array[Double], offset: Int): Unit =
    if (into(at) == 0) System.arraycopy(from, offset, into, at, width)
    else if (from(offset) > 0) {
      moments.merge(into, at, from, offset)
      into(at + Least) = math.min(into(at + Least), from(offset + Least))
      into(at + Greatest) = math.max(into(at + Greatest), from(offset + Greatest))
    }

  /** The cell of the first `count` values, NaN left out. It sums in registers. */
  def of(values: Array[Double], count: Int): Array[Double] = {
    var row = 0
    while (row < count && values(row).isNaN) row += 1
    if (row == count) return new Array(width)
    val pivot = values(row)
    var weight, sum, squares = 0.0
    var least, greatest = pivot
    while (row < count) {
      val value = values(row)
      if (!value.isNaN) {
        weight += 1
        sum += value - pivot
        squares += (value - pivot) * (value - pivot)
        if (value < least) least = value
        if (value > greatest) greatest = value
      }
      row += 1
    }
    Array(weight, pivot, sum, squares, least, greatest)
  }
}
