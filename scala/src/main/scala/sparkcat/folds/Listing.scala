package sparkcat.folds

import scala.collection.mutable

import org.apache.hadoop.fs.{FileStatus, Path}
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.execution.datasources.{
  NoopCache,
  PartitionSpec,
  PartitioningAwareFileIndex
}

/** The files that an index has now. Spark refreshes a table's own when the table is written. */
private final class Listing(
    spark: SparkSession,
    options: Map[String, String],
    index: PartitioningAwareFileIndex)
    extends PartitioningAwareFileIndex(spark, options, None, NoopCache) {
  private val files = index.allFiles()
  private val partitions = index.partitionSpec()

  override val rootPaths: Seq[Path] = index.rootPaths
  override protected val leafDirToChildrenFiles: Map[Path, Array[FileStatus]] =
    files.toArray.groupBy(_.getPath.getParent)

  // A method that a build of Spark has added is missed here, where there is still another way.
  listFiles(Nil, Nil)

  override def partitionSpec(): PartitionSpec = partitions
  override def allFiles(): Seq[FileStatus] = files
  override def refresh(): Unit = ()
  override protected def leafFiles: mutable.LinkedHashMap[Path, FileStatus] =
    mutable.LinkedHashMap(files.map(file => file.getPath -> file): _*)
}
