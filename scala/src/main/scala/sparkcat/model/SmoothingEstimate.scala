package sparkcat.model

import java.lang.Double.doubleToRawLongBits

import scala.collection.mutable

import sparkcat.keys.KeyIndex
import sparkcat.statistics.LabelStatistic

/**
 * Chooses a level's additive smoothing by how well it predicts each row from the rest of its
 * category. That leave-one-out error has a closed form, and unlike a ratio of variances it does not
 * assume that categories are equally noisy, which fails when positives are rare.
 */
private final class SmoothingEstimate(statistic: LabelStatistic) {
  import SmoothingEstimate._

  // Categories of about one size are summed, so that candidates are tried on few terms.
  private val sizes = KeyIndex(isLong = true)
  private val sizeIds = sizes.inserter
  private val groups = mutable.ArrayBuffer.empty[Group]
  private var rows = 0.0

  /** Adds the category whose cell starts at `at`, and whose mean is this far from its prior. */
  def add(cells: Array[Double], at: Int, squaredDistance: Double): Unit = {
    val weight = cells(at)
    val rest = math.max(0, weight - statistic.squaredWeights(cells, at) / weight)
    val id = sizeIds.ofLong(roughly(weight) << 32 | roughly(rest))
    if (id == groups.size) groups += new Group
    val group = groups(id)
    group.count += 1
    group.weight += weight
    group.rest += rest
    group.within += statistic.scatter(cells, at)
    group.between += weight * squaredDistance
    rows += statistic.rows(cells, at)
  }

  def smoothing: Double = {
    val rowWeight = if (groups.isEmpty) 1.0 else groups.map(_.weight).sum / rows
    val errors =
      Octaves.map(octave => groups.map(_.error(rowWeight * Cap * math.pow(2, octave))).sum)
    val least = errors.min
    if (!(least > 0) || least.isInfinite) rowWeight * Cap
    else {
      // The error as a likelihood, times a log-normal prior: little evidence gives about the cap.
      val scores = errors.lazyZip(Octaves).map { (error, octave) =>
        -rows / 2 * math.log(error / least) - math.pow(octave * math.log(2), 2) / 2
      }
      val best = scores.max
      val odds = scores.map(score => math.exp(score - best))
      val octave = odds.lazyZip(Octaves).map(_ * _).sum / odds.sum
      // Whole octaves cost little, as the error is flat near its least. They make the folds and the
      // full data agree, so a tree meets in scoring the very values that it was trained on.
      rowWeight * Cap * math.pow(2, math.min(0, math.rint(octave)))
    }
  }
}

private object SmoothingEstimate {

  /** In rows. With more, what is left of a weak column's values is the folds' differing priors. */
  private val Cap = 20.0
  private val Octaves = (-42 to 18).map(_ / 3.0)

  /** Keeps six significant bits, so that counts up to 64 stay apart. */
  private def roughly(value: Double): Long = doubleToRawLongBits(value) >>> 47

  /** `rest` is a category's weight without one of its rows. */
  private final class Group {
    var count, weight, rest, within, between = 0.0

    def error(smoothing: Double): Double = {
      val (own, prior) = (weight / count + smoothing, smoothing)
      (own * own * within + prior * prior * between) / math.pow(rest / count + smoothing, 2)
    }
  }
}
