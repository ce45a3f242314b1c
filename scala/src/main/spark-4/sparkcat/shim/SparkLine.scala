package sparkcat.shim

import scala.reflect.classTag

import org.apache.parquet.hadoop.ParquetWriter
import org.apache.spark.ml.param.Param
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.classic.{ClassicConversions, ColumnConversions}
import org.apache.spark.sql.{Column, DataFrame, Encoders, SparkSession, classic}

/** The calls of Spark 4 that have other names in 3.5. */
private[sparkcat] trait SparkLine {
  def frame(spark: SparkSession, plan: LogicalPlan): DataFrame =
    new classic.Dataset(ClassicConversions.castToImpl(spark), plan, Encoders.row(plan.schema))

  def column(expression: Expression): Column =
    ClassicConversions.ColumnConstructorExt(null).apply(expression)

  def expression(column: Column): Expression = ColumnConversions.expression(column)

  def withoutStatistics[A, B <: ParquetWriter.Builder[A, B]](
      writer: ParquetWriter.Builder[A, B]): B =
    writer.withStatisticsEnabled(false).withSizeStatisticsEnabled(false)

  /** In 4.0.0 alone, the constructor also takes a ClassTag. */
  def textParam(
      parent: String,
      name: String,
      doc: String,
      isValid: String => Boolean): Param[String] = {
    val arguments = Seq[AnyRef](parent, name, doc, isValid, classTag[String])
    val fitting = classOf[Param[String]].getConstructors.filter { constructor =>
      val types = constructor.getParameterTypes
      types.length >= 4 && types.zip(arguments).forall { case (kind, value) =>
        kind.isInstance(value)
      }
    }.head
    fitting.newInstance(arguments.take(fitting.getParameterCount): _*).asInstanceOf[Param[String]]
  }
}
