package sparkcat.aggregation

import org.apache.spark.sql.types.NullType

import sparkcat.keys.{Input, KeyIndex}
import sparkcat.scan.Field
import sparkcat.statistics.{Limits, Table}

/** One table to fill. */
private[sparkcat] final case class Key(input: Input, limits: Limits = Limits())

/** All that one pass computes: a table for each key, and a last one for the totals. */
private[sparkcat] final case class Job(keys: IndexedSeq[Key], measures: Measures) {
  def fields: Seq[Field] = keys.flatMap(_.input.fields) ++ measures.fields

  private[aggregation] val tables: IndexedSeq[Key] = keys :+ Key(Input.at("", Nil, NullType))

  private[aggregation] def withLimits(change: Limits => Limits): Job =
    copy(keys = keys.map(key => key.copy(limits = change(key.limits))))

  /** Whether shards with these sizes hold more keys between them than `maxCategories`. */
  private[aggregation] def exceedsLimits(shards: Seq[Array[Long]]): Boolean =
    keys.indices.exists(t => shards.map(_(2 * t)).sum > keys(t).limits.maxCategories)

  private[aggregation] def stride: Int = measures.statistic.width * measures.folds

  private[aggregation] def newTable(table: Int, keys: Int = 0, keyBytes: Long = 0): Table = {
    val index = KeyIndex(tables(table).input.keyType.isLong, keys, keyBytes)
    new Table(index, measures.statistic, measures.folds).reserve(keys)
  }
}

/** The tables of a [[Job]], whole or in part, and the rows that went into them. */
private[sparkcat] final class Tally(val job: Job, val tables: Array[Table]) {
  def this(job: Job) = this(job, job.tables.indices.map(job.newTable(_)).toArray)

  var rows: Long = 0

  def totals: Table = tables.last
  def allocatedBytes: Long = tables.foldLeft(0L)(_ + _.allocatedBytes)

  def requireRows(): Unit = {
    val needs = job.measures.label.map(label => s"a label in '${label.input.name}'") ++
      job.measures.weight.map(weight => s"a weight above 0 in '${weight.name}'")
    if (totals.size == 0)
      throw new IllegalArgumentException(
        "Cannot fit: the frame has no rows" + (if (rows > 0) needs.mkString(" with ", " and ", "")
                                               else "") +
          ". Check how it was read and filtered.")
    if (!totals.stats.forall(java.lang.Double.isFinite))
      throw new IllegalArgumentException(
        "Cannot fit: the sums of the labels or weights overflow a double. Scale them down.")
  }
}
