package sparkcat.plan

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.sources.{BaseRelation, PrunedScan, TableScan}
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.{DataFrame, Row, SQLContext, SparkSession}

/** Frames over Spark's internal rows. */
private[sparkcat] object Relations {

  def ofRows(spark: SparkSession, columns: StructType, rows: RDD[InternalRow]): DataFrame =
    new Positional(spark, columns) with TableScan {
      override def buildScan(): RDD[Row] = rows.asInstanceOf[RDD[Row]]
    }.frame

  /** The frame as it is planned now. */
  def kept(frame: DataFrame): DataFrame =
    ofRows(frame.sparkSession, frame.schema, frame.queryExecution.toRdd)

  /**
   * Rows whose last column tells them apart, and is the same in every action.
   *
   * @param unsteady the positions of columns that are not
   * @param scan gets the positions of the columns to read
   */
  final class Numbered(
      spark: SparkSession,
      columns: StructType,
      val unsteady: Seq[Int],
      scan: Seq[Int] => RDD[InternalRow])
      extends Positional(spark, columns)
      with PrunedScan {
    override def buildScan(required: Array[String]): RDD[Row] =
      scan(required.toSeq.map(_.toInt)).asInstanceOf[RDD[Row]]
  }

  /** A relation's columns are found by name, and a frame's names may repeat: so it numbers them. */
  abstract class Positional(spark: SparkSession, columns: StructType) extends BaseRelation {
    override def sqlContext: SQLContext = spark.sqlContext
    override def needConversion: Boolean = false
    override def toString: String = "sparkcat"
    override val schema: StructType =
      StructType(columns.indices.map(i => columns(i).copy(name = i.toString)))

    def frame: DataFrame = spark.baseRelationToDataFrame(this).toDF(columns.map(_.name): _*)
  }
}
