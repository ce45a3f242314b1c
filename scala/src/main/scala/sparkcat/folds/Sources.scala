package sparkcat.folds

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.ExprId
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap
import org.apache.spark.sql.execution.LogicalRDD
import org.apache.spark.sql.execution.columnar.InMemoryRelation
import org.apache.spark.sql.execution.datasources._
import org.apache.spark.sql.execution.datasources.v2.{DataSourceV2Relation, FileTable}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sources.BaseRelation
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.{DataFrame, Dataset}

import sparkcat.plan.Frames
import sparkcat.shim.{Nodes, Spark}

/** What is known of the leaves of a plan. */
private object Sources {

  /** The frame as its Delta and catalog tables are now, whatever is written to them later. */
  def frozen(frame: Dataset[_]): DataFrame = {
    // A cache is found by its plan, so what lies below one must stay as it is.
    val live = filesIn(Frames.withCaches(frame)).filter { case (_, (leaf, files)) =>
      leaf.catalogTable.nonEmpty || !files.location.isInstanceOf[PartitioningAwareFileIndex]
    }
    // Planning prunes partitions, and gives Delta's index its snapshot.
    lazy val planned = filesIn(frame.select("*").queryExecution.optimizedPlan)
    def fixed(leaf: LogicalPlan, id: ExprId) = live.get(id).map { case (_, files) =>
      val index = listed(planned.get(id).fold(files)(_._2))
      Nodes.replacing[BaseRelation](leaf, files.copy(location = index)(files.sparkSession))
    }
    if (live.isEmpty) frame.toDF()
    else {
      val plan = Frames.plan(frame).transformUp {
        case leaf: LogicalRelation if leaf.output.nonEmpty =>
          fixed(leaf, leaf.output.head.exprId).getOrElse(leaf)
      }
      Spark.frame(frame.sparkSession, plan)
    }
  }

  /** Whether a leaf of a frozen frame gives the same rows each time, in one order if the splits are. */
  def repeats(leaf: LogicalPlan): Boolean = leaf match {
    case _: LocalRelation | _: Range | _: OneRowRelation | _: InMemoryRelation => true
    case rows: LogicalRDD => rows.rdd.isCheckpointed
    case source: LogicalRelation =>
      source.relation match {
        case files: HadoopFsRelation =>
          isFixed(files.location) && readsAll(files.options, files.schema)
        case _ => false
      }
    case source: DataSourceV2Relation if source.table.isInstanceOf[FileTable] =>
      readsAll(source.options.asScala.toMap, source.schema)
    case other => takesSnapshotInPlanning(other)
  }

  def repeatsOnlyInOneRdd(frame: Dataset[_]): Boolean =
    Frames.withCaches(frame).exists(takesSnapshotInPlanning)

  private def takesSnapshotInPlanning(leaf: LogicalPlan): Boolean = leaf match {
    case source: DataSourceV2Relation =>
      source.table.getClass.getName == "org.apache.iceberg.spark.source.SparkTable"
    case _ => false
  }

  /** By the id of the first column. One that two leaves share is left out, as their filters may differ. */
  private def filesIn(plan: LogicalPlan): Map[ExprId, (LogicalRelation, HadoopFsRelation)] = plan
    .collect { case leaf: LogicalRelation if leaf.output.nonEmpty => (leaf, leaf.relation) }
    .collect { case (leaf, files: HadoopFsRelation) => (leaf, files) }
    .groupBy(_._1.output.head.exprId)
    .collect { case (id, Seq(only)) => (id, only) }

  private def listed(files: HadoopFsRelation): FileIndex = files.location match {
    case catalog: CatalogFileIndex =>
      new Listing(files.sparkSession, files.options, catalog.filterPartitions(Nil))
    case index: PartitioningAwareFileIndex => new Listing(files.sparkSession, files.options, index)
    case other => other
  }

  private def isFixed(index: FileIndex): Boolean = index.isInstanceOf[PartitioningAwareFileIndex] ||
    index.getClass.getSimpleName == "PreparedDeltaFileIndex"

  /** What counts as malformed or corrupt depends on the columns that a query reads. */
  private def readsAll(settings: Map[String, String], schema: StructType): Boolean = {
    val (options, conf) = (CaseInsensitiveMap(settings), SQLConf.get)
    def is(option: String, value: String) = options.get(option).map(value.equalsIgnoreCase)
    val marker = options.getOrElse("columnNameOfCorruptRecord", conf.columnNameOfCorruptRecord)
    !is("mode", "DROPMALFORMED").contains(true) && !schema.fieldNames.contains(marker) &&
    !is("ignoreMissingFiles", "true").getOrElse(conf.ignoreMissingFiles) &&
    !is("ignoreCorruptFiles", "true").getOrElse(conf.ignoreCorruptFiles)
  }
}
