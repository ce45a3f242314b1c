package sparkcat.folds

import sparkcat.aggregation.{Job, Measures}
import sparkcat.statistics.{ClassWeights, RowStatistic, Weight}

/**
 * Deals a draw's buckets to its folds so that each fold gets its share of each class. By hash alone, a
 * fold with more of a rare class would have a lower prior, from which a model could read the label.
 */
private final class Dealing(rows: SettledRows, pass: MeanPass) {
  private val label = pass.measures.label.get
  private val statistic: RowStatistic = pass.measures.statistic match {
    case ClassWeights(_, classes, _) => ClassWeights(0, classes, weighted = false)
    case _ => Weight
  }
  private val classes = math.max(statistic.width - 1, 1)

  /** Whether each class is so common that chance evens it out. */
  def isNeedless(sample: RowSample): Boolean = {
    val labels = sample(label.input.fields)
    if (label.isContinuous) sample.size >= Dealing.CommonFrom * 8
    else labels.distinct == classes && labels.leastRows >= Dealing.CommonFrom
  }

  def inTurn(folds: Int): Array[Int] = Array.tabulate(buckets(folds))(_ % folds)

  /** Takes a pass over the identity and the label. Also says how many folds get rows. */
  def evenly(draw: Draw): (Draw, Int) = {
    val counts = countByBucket(draw)
    val totals = counts.transpose.map(_.sum.max(1))
    val shares = counts.map(row => Array.tabulate(classes)(i => row(i) / totals(i)))
    val loads = Array.ofDim[Double](draw.count, classes)
    val folds = inTurn(draw.count)
    val filled = shares.indices.filter(counts(_).sum > 0)
    // The heaviest first, each where it overlaps least with what is there.
    for (bucket <- filled.sortBy(bucket => -dot(shares(bucket), shares(bucket)))) {
      val fold = loads.indices.minBy(fold => (dot(loads(fold), shares(bucket)), loads(fold).sum))
      for (i <- 0 until classes) loads(fold)(i) += shares(bucket)(i)
      folds(bucket) = fold
    }
    (draw.copy(foldOfBucket = folds, asGiven = false), loads.count(_.sum > 0))
  }

  /** With no weights, as sums of fractions would depend on the order of the rows. */
  private def countByBucket(draw: Draw): Array[Array[Double]] = {
    val count = buckets(draw.count)
    val byBucket = Draw(count, draw.seed, draw.identity, Nil, Array.range(0, count))
    val job =
      Job(Vector.empty, Measures(statistic, None, Some(label), Some(CountedDraw(byBucket, None))))
    val totals = pass.aggregate(job, rows.scan).totals.reserve(1)
    totals.stats.grouped(statistic.width).take(count).map(_.takeRight(classes)).toArray
  }

  private def buckets(folds: Int): Int = math.max(folds, math.min(4096, Dealing.MaxCells / classes))

  private def dot(left: Array[Double], right: Array[Double]): Double = {
    var sum = 0.0
    for (i <- left.indices) sum += left(i) * right(i)
    sum
  }
}

private object Dealing {
  private val CommonFrom = 1000
  private val MaxCells = 1 << 18
}
