package sparkcat.tabular

import java.lang.Float.intBitsToFloat

import sparkcat.bytes.Memory

/** Some rows of a table, by column. Weights have a mean of 1. */
private final class Sample(rows: IndexedSeq[(Array[Int], Int)]) {
  import SurveyJob._

  val size: Int = rows.size
  private val (arrays, starts) = (rows.map(_._1).toArray, rows.map(_._2).toArray)

  def keys(column: Int): Groups = Groups.of(size)(row => at(row, FirstColumn + 2 * column).toLong)
  def numbers(column: Int): Array[Double] =
    Array.tabulate(size)(row => intBitsToFloat(at(row, FirstColumn + 2 * column + 1)).toDouble)
  def nulls(column: Int): Int = (0 until size).count(at(_, FirstColumn + 2 * column) == 0)
  def foldGroups: Groups = Groups.of(size)(at(_, Group).toLong)

  lazy val labels: Array[Double] = Array.tabulate(size) { row =>
    java.lang.Double.longBitsToDouble(
      at(row, LabelHigh).toLong << 32 | at(row, LabelLow) & 0xffffffffL)
  }

  lazy val weights: Array[Double] = {
    val own = Array.tabulate(size)(row => intBitsToFloat(at(row, RowWeight)).toDouble)
    val mean = own.sum / size
    own.map(_ / mean)
  }

  private def at(row: Int, offset: Int): Int = arrays(row)(starts(row) + offset)

  private def contents(columns: Int): Groups = Groups.of(size) { row =>
    var hash = 0L
    for (column <- 0 until columns) hash = Memory.mix(hash + at(row, FirstColumn + 2 * column))
    hash
  }
}

private object Sample {
  private val RichFrom = 1000

  /**
   * Rows are copies where many come once, and equal ones agree in label far beyond chance. Then one of
   * each is taken, or every long combination would seem to tell the label, and no id would be unique.
   */
  def apply(job: SurveyJob, rows: Seq[(Array[Int], Int)]): Sample = {
    val (listed, all) = (rows.toVector, new Sample(rows.toVector))
    val contents = all.contents(job.columns.size)
    def withLabels(labels: Array[Double]) =
      contents.and(Groups.of(all.size)(row => java.lang.Double.doubleToLongBits(labels(row))))
    val labelled = withLabels(all.labels)
    val once = contents.sizes.count(_ == 1)
    val areCopies = once >= RichFrom && 3 * once > contents.count &&
      10 * (labelled.count - contents.count) < withLabels(all.labels.reverse).count - contents.count
    if (areCopies) new Sample(labelled.firstRows.map(listed).toVector) else all
  }
}
