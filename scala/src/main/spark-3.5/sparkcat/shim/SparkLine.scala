package sparkcat.shim

import org.apache.parquet.hadoop.ParquetWriter
import org.apache.spark.ml.param.Param
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.{Column, DataFrame, Dataset, Encoders, SparkSession}

/** The calls of Spark 3.5 that have other names in 4. */
private[sparkcat] trait SparkLine {
  def frame(spark: SparkSession, plan: LogicalPlan): DataFrame =
    new Dataset(spark, plan, Encoders.row(plan.schema))

  def column(expression: Expression): Column = new Column(expression)

  def expression(column: Column): Expression = column.expr

  /** Its Parquet cannot leave them out, which costs only time. */
  def withoutStatistics[A, B <: ParquetWriter.Builder[A, B]](
      writer: ParquetWriter.Builder[A, B]): B =
    writer.asInstanceOf[B]

  def textParam(
      parent: String,
      name: String,
      doc: String,
      isValid: String => Boolean): Param[String] =
    new Param[String](parent, name, doc, isValid)
}
