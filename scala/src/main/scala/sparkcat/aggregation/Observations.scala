package sparkcat.aggregation

import sparkcat.keys.Input
import sparkcat.scan.{Coder, Cursor, Field, NumberCoder, Reader}
import sparkcat.statistics.{Observed, Statistic, Weight}

/** Collects a chunk of a numeric column, with NaN for null. */
private[sparkcat] final class NumberColumn extends NumberCoder {
  val values: Array[Double] = new Array[Double](Cursor.MaxRows)
  private var count = 0

  def rewind(): Unit = count = 0

  override protected def ofNumber(value: Double): Int = {
    values(count) = value
    count += 1
    0
  }
}

/** A label column, as a way to sort rows into classes. */
private[sparkcat] trait Label extends Serializable {
  def input: Input

  /** Coders of which the last answers with the row's class, or -1 if it has no label. */
  def classCoders(): Seq[Coder]

  /** Whether the statistic needs the label's value too. */
  def isContinuous: Boolean = false
}

/** Puts each row of a partition in a fold, from one code of that row. */
private[sparkcat] trait FoldRule extends Serializable {
  def count: Int
  def fields: Seq[Field]
  def coders(): Seq[Coder]

  /** To be called once for each row, in order, with the last coder's answer. */
  def assigner(partition: Int): Int => Int
}

/** What is learned from each row, whatever its categories. */
private[sparkcat] final case class Observations(
    statistic: Statistic = Weight,
    weight: Option[Input] = None,
    label: Option[Label] = None,
    foldRule: Option[FoldRule] = None) {

  def folds: Int = foldRule.fold(1)(_.count)

  def fields: Seq[Field] =
    (weight ++ label.map(_.input)).flatMap(_.fields).toSeq ++ foldRule.toSeq.flatMap(_.fields)
}

/** Reads [[Observations]] from one partition. */
private final class Observer(observations: Observations, partition: Int) {
  private val observed = new Observed
  private val weights, numbers = new NumberColumn
  private val classes = observations.label.map(l => new Reader(l.input.fields, l.classCoders()))
  private val folds = observations.foldRule.map(rule => new Reader(rule.fields, rule.coders()))
  private val assign = observations.foldRule.map(_.assigner(partition)).orNull
  observed.numbers = numbers.values
  classes.foreach(reader => observed.classes = reader.codes)

  val readers: Seq[Reader] = Seq(
    observations.weight.map(input => new Reader(input.fields, Seq(weights))),
    observations.label.filter(_.isContinuous).map(l => new Reader(l.input.fields, Seq(numbers))),
    classes,
    folds
  ).flatten

  /** To be called after the readers were given `count` rows. */
  def observe(count: Int): Observed = {
    weights.rewind()
    numbers.rewind()
    val weighted = observations.weight.nonEmpty
    val foldCodes = folds.map(_.codes).orNull
    var row = if (readers.isEmpty) count else 0
    while (row < count) {
      val weight = if (weighted) checked(weights.values(row)) else 1.0
      observed.weights(row) =
        if (observed.classes != null && observed.classes(row) < 0) 0 else weight
      if (assign != null) observed.folds(row) = assign(foldCodes(row))
      row += 1
    }
    observed
  }

  private def checked(weight: Double): Double =
    if (weight >= 0 && !weight.isInfinite) weight
    else
      throw new IllegalArgumentException(
        s"weightCol '${observations.weight.get.name}' has the value " +
          s"${if (weight.isNaN) "null or NaN" else weight}. Weights must be finite and not " +
          "negative: fill or filter those rows, or give them 0 to leave them out.")
}
