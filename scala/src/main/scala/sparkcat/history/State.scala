package sparkcat.history

import org.apache.spark.sql.functions.when
import org.apache.spark.sql.types.DoubleType

import sparkcat.aggregation.{Budget, Counted, Job, Key, Measures, TableSize}
import sparkcat.keys.{Indexes, Input, KeyCoder, LongIndex, Numbers, Part, TupleIndex}
import sparkcat.model.{Counts, FittedInput}
import sparkcat.scan.Scan
import sparkcat.statistics.{Decay, Table}

/**
 * What a model keeps of a history: for each input a table whose keys end with a time. That is null for
 * the sums of rows that every later row may see. A row of the last instant, or whose label is still to
 * come, is pending, and kept under its own time.
 */
private[sparkcat] object State {
  private val Pending = "sparkcat pending"

  /** Of all the events, as of the last. The last input has those of all keys together. */
  def of(events: Events, outline: Outline, budget: Budget): Counts = {
    val columns = events.columns
    val pending = when(columns.head + events.delay >= outline.last, columns.head)
    val frame = events.frame.select(pending +: columns: _*)
    val keys = events.inputs(1).map { input =>
      Key(
        Input
          .combination(input.name, Seq(input, Input.at(Pending, Seq(0), DoubleType)))
          .cleaned(input.keyType.cleaned))
    }
    val job = Job(keys.toVector, Measures(events.statistic, series = events.series(1)))
    val counted = Counted(frame.sparkSession.sparkContext, Scan.of(frame)(_), job, budget)
    if (counted.rows != outline.rows)
      throw new IllegalArgumentException(
        s"The frame had ${outline.rows} rows in one pass and ${counted.rows} in the next. Save or checkpoint it, or read one version of its table.")
    val inputs = job.keys
      .lazyZip(counted.tables)
      .map((key, table) => FittedInput(key.input.name, key.input.keyType, Vector(table)))
    Counts(inputs, Table.noRows, counted.rows)
  }

  /** `added` follows `before`, of whose pending rows those that `now` has left behind join the sums. */
  def joined(
      before: Seq[FittedInput],
      added: Seq[FittedInput],
      now: Double,
      delay: Double,
      budget: Budget): IndexedSeq[FittedInput] = {
    val indexes = new Indexes
    val inputs = before.toVector.lazyZip(added).map { (old, more) =>
      val table = new Table(indexes(old.name, old.keyType), old.leaves.statistic, 1)
      val ids = table.idsFor(
        old.leaves,
        Input.ofKeys(old.name, old.keyType),
        old.keyType,
        new Settling(_, now, delay))
      old.copy(levels = Vector(
        table
          .absorb(old.leaves, ids)
          .absorb(more.leaves, Input.ofKeys(more.name, more.keyType), old.keyType)))
    }
    val statistic = before.head.leaves.statistic.asInstanceOf[Decay]
    budget.check(
      Job(inputs.map(input => Key(Input.ofKeys(input.name, input.keyType))), Measures(statistic)),
      inputs.map(input => TableSize.of(input.leaves)))
    inputs
  }

  /** The time of a pending key, or NaN. */
  def timeOf(index: TupleIndex, id: Int): Double = {
    val (times, entry) = (index.parts.last.asInstanceOf[LongIndex], index.part(id, index.arity - 1))
    if (entry == times.nullId) Double.NaN else decoded(times.key(entry))
  }

  /** Where `source` has the parts of an input's key, but for the time. */
  def partsIn(input: FittedInput, source: Input): Seq[Part] =
    input.keyType
      .prefix(input.keyType.members.size - 1)
      .partsIn(Input.combination(source.name, Seq(source)))

  private def decoded(key: Long): Double = Numbers.decode(key, DoubleType).asInstanceOf[Double]

  private final class Settling(times: KeyCoder, now: Double, delay: Double) extends KeyCoder {
    override def ofNull(): Int = times.ofNull()
    override def ofLong(key: Long): Int =
      if (decoded(key) + delay >= now) times.ofLong(key) else ofNull()
  }
}
