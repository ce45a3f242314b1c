package sparkcat.statistics

/**
 * The moments of a numeric column, then its least value and its greatest. Distances are counted in a
 * power of two that follows from the range, so that their squares neither overflow nor vanish.
 *
 * @param digits the binary digits that the column's type keeps, or 0 if it does not round
 */
private[sparkcat] final case class Summary(digits: Int) extends Statistic {
  import Summary._

  override def width: Int = Width

  /** Whether the values differ by no more than rounding can explain. */
  def isConstant(cell: Array[Double]): Boolean = {
    val size = math.max(least(cell).abs, greatest(cell).abs)
    range(cell) <= (if (digits == 0) 0 else RoundingSteps * Math.scalb(math.ulp(size), 53 - digits))
  }

  override def merge(into: Array[Double], at: Int, from: Array[Double], offset: Int): Unit =
    if (into(at) == 0) System.arraycopy(from, offset, into, at, width)
    else if (from(offset) > 0) {
      val (sum, added) = (into.slice(at, at + width), from.slice(offset, offset + width))
      val low = math.min(least(sum), least(added))
      val high = math.max(greatest(sum), greatest(added))
      val unit = unitFor(high - low)
      for (cell <- Seq(sum, added)) {
        rescale(cell, unitFor(range(cell)) / unit)
        cell(Pivot) = (cell(Pivot) - into(at + Pivot)) / unit
      }
      moments.merge(sum, 0, added, 0)
      Array(count(sum), into(at + Pivot), sum(Sum), sum(Squares), low, high).copyToArray(into, at)
    }
}

private[sparkcat] object Summary {
  private val moments = Moments(weighted = false)
  private final val Pivot = 1
  private final val Sum = 2
  private final val Squares = 3
  private final val Width = 6
  private final val RoundingSteps = 4

  def count(cell: Array[Double]): Double = cell(0)
  def least(cell: Array[Double]): Double = cell(4)
  def greatest(cell: Array[Double]): Double = cell(5)
  def range(cell: Array[Double]): Double = greatest(cell) - least(cell)
  def mean(cell: Array[Double]): Double =
    cell(Pivot) + cell(Sum) / count(cell) * unitFor(range(cell))
  def deviation(cell: Array[Double]): Double =
    math.sqrt(moments.scatter(cell, 0) / math.max(count(cell) - 1, 1)) * unitFor(range(cell))

  /** The cell of the first `count` values, NaN left out. */
  def of(values: Array[Double], count: Int): Array[Double] = {
    val cell = summed(values, count, 1)
    val unit = unitFor(range(cell))
    if (unit == 1) cell else summed(values, count, 1 / unit)
  }

  /** Converts a cell whose distances are counted in ones. */
  def adopt(cell: Array[Double]): Unit = rescale(cell, 1 / unitFor(range(cell)))

  private def unitFor(range: Double): Double = {
    val exponent = if (range == 0) 0 else Math.getExponent(range)
    if (exponent.abs <= 400) 1 else Math.scalb(1.0, 600 * Integer.signum(exponent))
  }

  private def rescale(cell: Array[Double], factor: Double): Unit = {
    cell(Sum) *= factor
    cell(Squares) = cell(Squares) * factor * factor
  }

  /** Sums in registers, around the first value. */
  private def summed(values: Array[Double], count: Int, factor: Double): Array[Double] = {
    var row = 0
    while (row < count && values(row).isNaN) row += 1
    if (row == count) return new Array(Width)
    val pivot = values(row)
    var weight, sum, squares = 0.0
    var least, greatest = pivot
    while (row < count) {
      val value = values(row)
      if (!value.isNaN) {
        val distance = (value - pivot) * factor
        weight += 1
        sum += distance
        squares += distance * distance
        if (value < least) least = value
        if (value > greatest) greatest = value
      }
      row += 1
    }
    Array(weight, pivot, sum, squares, least, greatest)
  }
}
