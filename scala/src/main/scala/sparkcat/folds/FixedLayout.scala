package sparkcat.folds

import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.catalyst.trees.TreePattern
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap
import org.apache.spark.sql.execution.datasources.{FilePartition, HadoopFsRelation, LogicalRelation}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.{DataFrame, Dataset}

import sparkcat.plan.{Fence, Frames, Relations}

/**
 * Keeps every row of an ordered frame at its position, for all later actions, without storing it.
 *
 * Spark splits files anew for each action, by its settings and by the cores it has just then. So
 * the frame's RDD is kept. A query that gets the same splits runs as planned, reading only the
 * columns it needs; any other runs on top of that RDD.
 */
private[sparkcat] final class FixedLayout(frame: Dataset[_]) {
  private val kept =
    Relations.ofRows(frame.sparkSession, frame.schema, frame.toDF().queryExecution.toRdd)
  private val splits = FixedLayout.splitsOf(kept)

  def plan(query: Dataset[_] => DataFrame): DataFrame =
    splits
      .map(_ => query(frame))
      .filter(FixedLayout.splitsOf(_) == splits)
      .getOrElse(query(kept))

  /** `extend(frame)`, which adds columns to it, as a frame that is always run through [[plan]]. */
  def extended(extend: Dataset[_] => DataFrame): DataFrame = {
    def scan(positions: Seq[Int]) = plan { rows =>
      val all = extend(rows)
      all.select(positions.map(Frames.columns(all)): _*)
    }.queryExecution.toRdd
    val relation = new Relations.Ordered(frame.sparkSession, extend(frame).schema, scan)
    Frames.relabel(relation.frame, frame).select("*")
  }
}

private[sparkcat] object FixedLayout {

  /** Whether the same partitions of this frame always hold the same rows in the same order. */
  def isOrdered(frame: Dataset[_]): Boolean =
    isRepeatable(frame) && !Frames.plan(frame).exists(n => n.subqueries.nonEmpty || !keepsOrder(n))

  def isRepeatable(frame: Dataset[_]): Boolean =
    Frames
      .plan(frame)
      .deterministic && !Frames.plan(frame).containsPattern(TreePattern.CURRENT_LIKE)

  private def keepsOrder(node: LogicalPlan): Boolean = node match {
    case _: Project | _: Filter | _: Sample | _: SubqueryAlias | _: View => true
    case _: LocalRelation | _: Range => true
    case source: LogicalRelation =>
      source.relation match {
        case files: HadoopFsRelation => !reactsToMalformedRows(files)
        case other => other.isInstanceOf[Relations.Ordered]
      }
    case other => Fence.is(other)
  }

  /** Which rows of a text file count as malformed depends on the columns that a query reads. */
  private def reactsToMalformedRows(files: HadoopFsRelation): Boolean = {
    val options = CaseInsensitiveMap(files.options)
    val marker =
      options.getOrElse("columnNameOfCorruptRecord", SQLConf.get.columnNameOfCorruptRecord)
    options.get("mode").exists("DROPMALFORMED".equalsIgnoreCase) || files.schema.fieldNames
      .contains(marker)
  }

  private def splitsOf(frame: DataFrame): Option[Seq[Seq[(String, Long, Long)]]] = {
    val partitions = frame.queryExecution.toRdd.partitions.toSeq
    val files = partitions.collect { case partition: FilePartition =>
      partition.files.toSeq.map(file => (file.urlEncodedPath, file.start, file.length))
    }
    Option.when(files.size == partitions.size)(files)
  }
}
