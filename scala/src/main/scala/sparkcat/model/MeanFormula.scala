package sparkcat.model

import java.util.Arrays

import sparkcat.statistics.{LabelStatistic, Limits, Table}

/** How far a category's own mean is trusted. Additive smoothing of None is estimated. */
private[sparkcat] final case class Blending(
    sigmoid: Boolean,
    smoothing: Option[Double],
    midpoint: Double) {
  def trust(weight: Double, smoothing: Double): Double =
    if (sigmoid) 1 / (1 + math.exp((midpoint - weight) / smoothing))
    else weight / (weight + smoothing)
}

/**
 * Blends each node's mean with its parent's value, from the root down.
 *
 * Statistics with folds give values for each fold, made from the other folds alone: its prior and
 * its estimated smoothing too. Unless `perFold`, those are then averaged.
 */
private[sparkcat] final class MeanFormula(
    statistic: LabelStatistic,
    blending: Blending,
    width: Int,
    hierarchies: Seq[Hierarchy],
    limits: Limits,
    perFold: Boolean)
    extends Formula {

  override def key: String =
    s"sigmoid=${blending.sigmoid} smoothing=${blending.smoothing.getOrElse("estimated")} " +
      s"midpoint=${blending.midpoint} width=$width"

  override def encode(fitted: Fitted, position: Int): Encoding = {
    val input = fitted.inputs(position)
    val tree = hierarchies(position).tree(input.name, input.keyType, fitted.timeZone)
    val levels =
      tree.fold(Levels.ofColumns(input))(Levels.ofTree(input.leaves, _, limits))
    val blend = new Blend(fitted.totals, levels.last.first + levels.last.size)
    val smoothing = levels.map(blend.add)
    // A tree's inner nodes are never looked up.
    val values = blend.values(from = if (tree.isEmpty) 0 else levels.last.first)
    new Encoding(
      values,
      width,
      if (perFold) fitted.totals.folds else 1,
      levels.last.dropped,
      smoothing)
  }

  private final class Blend(totals: Table, nodes: Int) {
    private val folds = totals.folds
    private val outputs = statistic.outputs
    private val cellWidth = statistic.width
    private val all = new Array[Double](Math.multiplyExact(nodes + 1, folds * outputs))
    private val cells = new Array[Double](folds * cellWidth)
    private val running = new Array[Double](cellWidth)

    load(totals.stats, 0)
    for (fold <- 0 until folds; output <- 0 until outputs)
      all(start(-1, fold) + output) = statistic.mean(cells, fold * cellWidth, output)

    /** Computes a level's values, and says what smoothing it took. */
    def add(level: Level): Double = {
      val smoothing = blending.smoothing.fold(estimate(level))(Array.fill(folds)(_))
      for (id <- 0 until level.size) {
        load(level.stats, id)
        var fold = 0
        while (fold < folds) {
          val prior = start(level.parent(id), fold)
          val own = start(level.first + id, fold)
          val weight = cells(fold * cellWidth)
          if (level.counts(id) && limits.allows(weight)) {
            val trust = blending.trust(weight, smoothing(fold))
            var output = 0
            while (output < outputs) {
              val mean = statistic.mean(cells, fold * cellWidth, output)
              all(own + output) = trust * mean + (1 - trust) * all(prior + output)
              output += 1
            }
          } else System.arraycopy(all, prior, all, own, outputs)
          fold += 1
        }
      }
      smoothing.sum / folds
    }

    def values(from: Int): Array[Double] = {
      val averaged = if (perFold) 1 else folds
      if (from == 0 && width == outputs && averaged == 1) all
      else {
        val rows = (nodes + 1 - from) * folds / averaged
        val kept = new Array[Double](rows * width)
        for (row <- 0 until rows; fold <- 0 until averaged) {
          val source = (from * folds + row * averaged + fold) * outputs
          for (output <- 0 until width)
            kept(row * width + output) += all(source + output) / averaged
        }
        kept
      }
    }

    private def estimate(level: Level): Array[Double] = {
      val estimates = Array.fill(folds)(new SmoothingEstimate(statistic))
      for (id <- 0 until level.size) if (level.counts(id)) {
        load(level.stats, id)
        var fold = 0
        while (fold < folds) {
          val cell = fold * cellWidth
          val prior = start(level.parent(id), fold)
          if (limits.allows(cells(cell))) {
            var squaredDistance = 0.0
            var output = 0
            while (output < outputs) {
              val distance = statistic.mean(cells, cell, output) - all(prior + output)
              squaredDistance += distance * distance
              output += 1
            }
            estimates(fold).add(cells, cell, squaredDistance)
          }
          fold += 1
        }
      }
      estimates.map(_.smoothing)
    }

    /** The root, -1, has the last row. */
    private def start(node: Int, fold: Int): Int =
      ((if (node < 0) nodes else node) * folds + fold) * outputs

    /**
     * Fills `cells` with a node's statistics outside each fold. The other folds are added up, from the
     * left and from the right: the total less one fold would leave a rounding error as a weight.
     */
    private def load(stats: Array[Double], id: Int): Unit =
      if (folds == 1) System.arraycopy(stats, id * cellWidth, cells, 0, cellWidth)
      else {
        Arrays.fill(cells, 0.0)
        sweep(stats, id, 0, 1)
        sweep(stats, id, folds - 1, -1)
      }

    private def sweep(stats: Array[Double], id: Int, firstFold: Int, step: Int): Unit = {
      Arrays.fill(running, 0.0)
      var fold = firstFold
      while (fold >= 0 && fold < folds) {
        if (running(0) > 0) statistic.merge(cells, fold * cellWidth, running, 0)
        val cell = (id * folds + fold) * cellWidth
        if (stats(cell) > 0) statistic.merge(running, 0, stats, cell)
        fold += step
      }
    }
  }
}
