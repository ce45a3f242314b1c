package sparkcat.tabular

/** A table that is to be counted: the keys that it may have, those that it is no use without, and the bytes of each. */
private final case class Demand(keys: Double, commonKeys: Double, keyBytes: Double)

/** Shares a model's bytes among its tables before they are counted. */
private object Allowance {

  /** From a sample of `rows` rows: each further row is new at most as often as its last were. */
  def demand(groups: Groups, rows: Long, keyBytes: Double): Demand = {
    val once = groups.sizes.count(_ == 1)
    val more = (rows - groups.ids.length) * (once + 1.0) / math.max(groups.ids.length, 1)
    Demand(groups.count + more, math.max(groups.count - once, 1).toDouble, keyBytes)
  }

  /** The most keys for each table. The weakest come last; of the `optional` last, those that do not fit get none. */
  def apply(demands: Seq[Demand], optional: Int, bytes: Double): Seq[Int] = {
    val needed =
      demands.scanLeft(0.0)((sum, demand) => sum + demand.commonKeys * demand.keyBytes).tail
    val kept = demands.take(math.max(demands.size - optional, needed.count(_ <= bytes)))
    val all = kept.map(demand => demand.keys * demand.keyBytes).sum
    if (all <= bytes) kept.map(demand => (demand.keys * bytes / all).toInt)
    else {
      // Each gets what it asks for, up to a level that is the same for all.
      val levels =
        kept.map(demand => demand.keys * demand.keyBytes).sortWith(_ < _).scanLeft(bytes)(_ - _)
      val level = kept.indices.map(i => levels(i) / (kept.size - i)).reduce(_ max _)
      kept.map(demand => math.max(1, math.min(demand.keys + 1, level / demand.keyBytes).toInt))
    }
  }
}
