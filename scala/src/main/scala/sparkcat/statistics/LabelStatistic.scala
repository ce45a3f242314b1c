package sparkcat.statistics

/** A summary of labels. Weighted, it ends with the number of rows and their squared weights. */
private[sparkcat] sealed abstract class LabelStatistic(sums: Int, weighted: Boolean)
    extends RowStatistic {
  final override val width: Int = 1 + sums + (if (weighted) 2 else 0)

  /** How many means a cell has. */
  def outputs: Int
  def mean(stats: Array[Double], at: Int, output: Int): Double

  /** The weighted sum of squared distances from the cell's mean, over all outputs. */
  def scatter(stats: Array[Double], at: Int): Double

  final def rows(stats: Array[Double], at: Int): Double =
    stats(if (weighted) at + width - 2 else at)

  final def squaredWeights(stats: Array[Double], at: Int): Double =
    stats(if (weighted) at + width - 1 else at)

  protected def addLabels(stats: Array[Double], cells: Array[Int], count: Int, rows: Chunk): Unit

  final override def add(stats: Array[Double], cells: Array[Int], count: Int, rows: Chunk): Unit = {
    addLabels(stats, cells, count, rows)
    var row = if (weighted) 0 else count
    while (row < count) {
      val weight = rows.weights(row)
      stats(cells(row) + width - 2) += math.signum(weight)
      stats(cells(row) + width - 1) += weight * weight
      row += 1
    }
  }
}

/** Weight, then the weight of each class from `first` on. A binary label leaves out class 0. */
private[sparkcat] final case class ClassWeights(first: Int, classes: Int, weighted: Boolean)
    extends LabelStatistic(classes - first, weighted) {

  override def outputs: Int = classes - first

  override def mean(stats: Array[Double], at: Int, output: Int): Double =
    stats(at + 1 + output) / stats(at)

  override def scatter(stats: Array[Double], at: Int): Double = {
    var sum = 0.0
    var output = 0
    while (output < outputs) {
      sum += stats(at + 1 + output) * (1 - mean(stats, at, output))
      output += 1
    }
    sum
  }

  override protected def addLabels(
      stats: Array[Double],
      cells: Array[Int],
      count: Int,
      rows: Chunk): Unit = {
    var row = 0
    while (row < count) {
      val weight = rows.weights(row)
      val slot = math.max(rows.classes(row) + 1 - first, 0)
      stats(cells(row)) += weight
      // No branch on the label, which the CPU could not predict.
      stats(cells(row) + math.max(slot, 1)) += weight * math.min(slot, 1)
      row += 1
    }
  }
}

/**
 * Weight, a pivot, and the sums of distances and squared distances from it. The pivot is the cell's
 * first value, so precision depends on the values' spread and not on their size.
 */
private[sparkcat] final case class Moments(weighted: Boolean) extends LabelStatistic(3, weighted) {
  override def outputs: Int = 1

  override def mean(stats: Array[Double], at: Int, output: Int): Double =
    stats(at + 1) + stats(at + 2) / stats(at)

  override def scatter(stats: Array[Double], at: Int): Double =
    math.max(0.0, stats(at + 3) - stats(at + 2) * (stats(at + 2) / stats(at)))

  override protected def addLabels(
      stats: Array[Double],
      cells: Array[Int],
      count: Int,
      rows: Chunk): Unit = {
    var row = 0
    while (row < count) {
      val at = cells(row)
      val weight = rows.weights(row)
      if (weight > 0) {
        if (stats(at) == 0) stats(at + 1) = rows.numbers(row)
        val distance = rows.numbers(row) - stats(at + 1)
        stats(at) += weight
        stats(at + 2) += weight * distance
        stats(at + 3) += weight * distance * distance
      }
      row += 1
    }
  }

  override def merge(into: Array[Double], at: Int, from: Array[Double], offset: Int): Unit =
    if (from(offset) > 0) {
      if (into(at) == 0) into(at + 1) = from(offset + 1)
      val shift = from(offset + 1) - into(at + 1)
      into(at) += from(offset)
      into(at + 2) += from(offset + 2) + from(offset) * shift
      into(at + 3) += from(offset + 3) + shift * (2 * from(offset + 2) + from(offset) * shift)
      if (weighted) {
        into(at + 4) += from(offset + 4)
        into(at + 5) += from(offset + 5)
      }
    }
}
