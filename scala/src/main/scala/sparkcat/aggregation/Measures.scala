package sparkcat.aggregation

import sparkcat.keys.Input
import sparkcat.scan.{Coder, Field}
import sparkcat.statistics.{RowStatistic, Weight}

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
private[sparkcat] final case class Measures(
    statistic: RowStatistic = Weight,
    weight: Option[Input] = None,
    label: Option[Label] = None,
    foldRule: Option[FoldRule] = None) {

  def folds: Int = foldRule.fold(1)(_.count)

  def fields: Seq[Field] =
    (weight ++ label.map(_.input)).flatMap(_.fields).toSeq ++ foldRule.toSeq.flatMap(_.fields)
}
