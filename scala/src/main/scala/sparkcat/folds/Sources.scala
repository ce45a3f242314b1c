package sparkcat.folds

import scala.collection.mutable
import scala.jdk.CollectionConverters._

import org.apache.hadoop.fs.{FileStatus, Path}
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
import org.apache.spark.sql.{DataFrame, Dataset, SparkSession}

import sparkcat.plan.{Frames, Relations}
import sparkcat.shim.{Nodes, Spark}

/** What is known of the leaves of a plan. */
private object Sources {

  /** The frame as its Delta and catalog tables are now, whatever is written to them later. */
  def frozen(frame: Dataset[_]): DataFrame = {
    // A cache is found by its plan, so what lies below one must stay as it is.
    val live = filesIn(Frames.withCaches(frame)).filter { case (_, (leaf, files)) =>
      leaf.catalogTable.nonEmpty || !files.location.isInstanceOf[PartitioningAwareFileIndex]
    }
    lazy val planned = filesIn(frame.select("*").queryExecution.optimizedPlan)
    def now(leaf: LogicalPlan) = for {
      id <- leaf.output.headOption.map(_.exprId) if live.contains(id)
      files = live(id)._2
      index = planned.get(id).fold(files)(_._2).location
    } yield Nodes.replacing[BaseRelation](
      leaf,
      files.copy(location = listed(files.sparkSession, index))(files.sparkSession))
    if (live.isEmpty) frame.toDF()
    else
      Spark.frame(
        frame.sparkSession,
        Frames.plan(frame).transformUp { case leaf: LogicalRelation => now(leaf).getOrElse(leaf) })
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

  /** Such a leaf repeats only within one RDD. */
  def takesSnapshotInPlanning(leaf: LogicalPlan): Boolean = leaf match {
    case source: DataSourceV2Relation =>
      source.table.getClass.getName == "org.apache.iceberg.spark.source.SparkTable"
    case _ => false
  }

  def numbered(leaf: LogicalPlan): Option[Relations.Numbered] = Some(leaf)
    .collect { case source: LogicalRelation => source.relation }
    .collect { case rows: Relations.Numbered => rows }

  private def filesIn(plan: LogicalPlan): Map[ExprId, (LogicalRelation, HadoopFsRelation)] = plan
    .collect { case leaf: LogicalRelation if leaf.output.nonEmpty => (leaf, leaf.relation) }
    .collect { case (leaf, files: HadoopFsRelation) => leaf.output.head.exprId -> (leaf, files) }
    .toMap

  /** Planning has already given Delta's index its snapshot. */
  private def listed(spark: SparkSession, index: FileIndex): FileIndex = index match {
    case catalog: CatalogFileIndex => new Listing(spark, catalog.filterPartitions(Nil))
    case files: PartitioningAwareFileIndex => new Listing(spark, files)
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

/** The files that an index has now. Spark refreshes a table's own when the table is written. */
private final class Listing(spark: SparkSession, index: PartitioningAwareFileIndex)
    extends PartitioningAwareFileIndex(spark, Map.empty, None, NoopCache) {
  private val files = index.allFiles()

  override val rootPaths: Seq[Path] = index.rootPaths
  override val partitionSpec: PartitionSpec = index.partitionSpec()
  override protected val leafDirToChildrenFiles: Map[Path, Array[FileStatus]] =
    files.toArray.groupBy(_.getPath.getParent)

  override def allFiles(): Seq[FileStatus] = files
  override def refresh(): Unit = ()
  override protected def leafFiles: mutable.LinkedHashMap[Path, FileStatus] =
    mutable.LinkedHashMap.from(files.map(file => file.getPath -> file))
}
