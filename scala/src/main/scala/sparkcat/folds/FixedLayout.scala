package sparkcat.folds

import org.apache.spark.sql.execution.datasources.FilePartition
import org.apache.spark.sql.functions.monotonically_increasing_id
import org.apache.spark.sql.{DataFrame, Dataset}

import sparkcat.plan.{Frames, Relations}

/**
 * Keeps every row of an ordered frame at its position, for all later actions, without storing it.
 *
 * Spark splits files anew for each action, by its settings and by the cores it has just then. So
 * the frame's RDD is kept. A query that gets the same splits runs as planned, reading only the
 * columns it needs; any other runs on top of that RDD.
 */
private final class FixedLayout(frame: Dataset[_], unsteady: Seq[Int]) {

  /** The frame, with each row's position as a last column. */
  val numbered: DataFrame = frame.select(Frames.columns(frame) :+ monotonically_increasing_id(): _*)
  private val kept = Relations.kept(numbered, unsteady)
  private val splits = SettledRows.analysis.attempt(FixedLayout.splitsOf(kept))

  def plan(query: Dataset[_] => DataFrame): DataFrame =
    splits
      .map(_ => query(numbered))
      .filter(FixedLayout.splitsOf(_) == splits)
      .getOrElse(query(kept))

  /** `extend(numbered)`, which adds columns before the last, always run through [[plan]]. */
  def extended(extend: Dataset[_] => DataFrame): DataFrame = {
    def scan(positions: Seq[Int]) = plan { rows =>
      val all = extend(rows)
      all.select(positions.map(Frames.columns(all)): _*)
    }.queryExecution.toRdd
    val schema = extend(numbered).schema
    val added = frame.schema.size until schema.size - 1
    new Relations.Numbered(frame.sparkSession, schema, unsteady ++ added, scan).frame
  }
}

private object FixedLayout {
  private def splitsOf(frame: DataFrame): Option[Seq[Seq[(String, Long, Long)]]] = {
    val partitions = frame.queryExecution.toRdd.partitions.toSeq
    val files = partitions.collect { case partition: FilePartition =>
      partition.files.toSeq.map(file => (file.urlEncodedPath, file.start, file.length))
    }
    Option.when(files.size == partitions.size)(files)
  }
}
