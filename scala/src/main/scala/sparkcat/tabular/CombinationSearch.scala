package sparkcat.tabular

import scala.collection.mutable

import sparkcat.util.Parallel

/** Columns that are worth a table together, and why. */
private final case class Combination(columns: Seq[Int], reason: String)

/**
 * Finds combinations that predict a label, the best first.
 *
 * First come those that explain what the single columns and the earlier finds leave unexplained; each
 * find offers its extensions by one column. If there are any, the columns do interact, and a model gains
 * from several views of that: so the pairs and extensions that predict the label best come next.
 *
 * @param others the groups of columns that are no categories
 */
private final class CombinationSearch(
    columns: Map[Int, Groups],
    others: Seq[Groups],
    fresh: () => Residuals) {
  import CombinationSearch._

  private val (labels, residuals) = (fresh(), fresh())
  private val strongestFirst =
    rated(columns.keys.toSeq.sorted.map(Seq(_)), labels).sortBy(-_._2).map(_._1.head)
  private val pairs = subsets(strongestFirst.take(PairedColumns), 2)

  def best(most: Int): Seq[Combination] = if (most == 0) Nil
  else {
    for (_ <- 1 to 2; groups <- strongestFirst.map(columns) ++ others) residuals.explain(groups)
    val found = greedily(most)
    val taken = found.map(_.columns)
    val near =
      if (found.isEmpty) Nil
      else (pairs ++ taken.take(ExtendedFinds).flatMap(extensions)).distinct.diff(taken)
    val views = rated(near, labels).filter(_._2 > Sure).sortBy(-_._2).map { case (view, evidence) =>
      Combination(view, f"it predicts the label, by $evidence%.0f standard errors")
    }
    (found ++ views).take(most)
  }

  private def extensions(combination: Seq[Int]): Seq[Seq[Int]] =
    if (combination.size == MaxParts) Nil
    else
      strongestFirst
        .take(ExtendingColumns)
        .diff(combination)
        .map(column => (combination :+ column).sorted)

  /** Evidence only falls as more is explained, so a candidate is rated again only when it leads. */
  private def greedily(most: Int): Seq[Combination] = {
    val offered = mutable.Set.empty[Seq[Int]]
    val queue = mutable.PriorityQueue.empty[(Seq[Int], Double)](Ordering.fromLessThan(_._2 < _._2))
    def offer(candidates: Seq[Seq[Int]]) =
      queue ++= rated(candidates.filter(offered.add), residuals).filter(_._2 > Sure)
    // Three columns can matter together though no two of them do.
    offer(pairs ++ subsets(strongestFirst.take(TripledColumns), 3))
    val found = mutable.ArrayBuffer.empty[Combination]
    while (found.size < most && queue.nonEmpty) {
      val candidate = queue.dequeue()._1
      val groups = candidate.map(columns).reduce(_ and _)
      val evidence = residuals.evidence(groups)
      if (evidence > Sure && queue.headOption.forall(evidence >= 0.9 * _._2)) {
        found += Combination(
          candidate,
          f"it explains what the rest do not, by $evidence%.0f standard errors")
        residuals.explain(groups)
        offer(extensions(candidate))
      } else if (evidence > Sure) queue += ((candidate, evidence))
    }
    found.toVector
  }

  /** Leaves out those with a column that follows from the richer ones. */
  private def rated(candidates: Seq[Seq[Int]], against: Residuals): Seq[(Seq[Int], Double)] =
    Parallel
      .map(candidates) { candidate =>
        val growing = candidate
          .map(columns)
          .sortBy(-_.count)
          .scanLeft(Option.empty[Groups])((all, next) => Some(all.fold(next)(_ and next)))
          .flatten
        Option.when(growing.map(_.count).distinct.size == growing.size)(
          (candidate, against.evidence(growing.last)))
      }
      .flatten
}

private object CombinationSearch {
  private val MaxParts = 4
  private val PairedColumns = 48
  private val ExtendingColumns = 24
  private val ExtendedFinds = 16
  private val TripledColumns = 16

  /** Noise reaches this in about one candidate of 5,000. */
  private val Sure = 5.0

  private def subsets(columns: Seq[Int], size: Int): Seq[Seq[Int]] =
    columns.sorted.toVector.combinations(size).toVector

  /** With no label: the pairs that depend on each other most, as it is in those that a row can be odd. */
  def dependent(columns: Map[Int, Groups], most: Int): Seq[Combination] = {
    def concentration(groups: Groups) =
      groups.sizes.iterator.map(size => size * math.log(size.toDouble)).sum
    val pairs = subsets(
      columns.keys.toSeq.sortBy(column => (columns(column).count, column)).take(PairedColumns),
      2)
    val rated = Parallel.map(if (most == 0) Nil else pairs) { pair =>
      val (first, second) = (columns(pair(0)), columns(pair(1)))
      // The rows are in random order, so turning one column round makes it independent.
      val apart = first.and(new Groups(second.ids.reverse, second.count))
      val gain = concentration(first.and(second)) - concentration(apart)
      Option.when(gain > 10 + Sure * math.sqrt(apart.count.toDouble))((pair, gain))
    }
    rated.flatten
      .sortBy(-_._2)
      .take(most)
      .map(found => Combination(found._1, "its columns depend on each other"))
  }
}
