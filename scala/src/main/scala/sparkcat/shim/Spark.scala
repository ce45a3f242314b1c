package sparkcat.shim

import org.apache.hadoop.conf.Configuration
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.classic.{ClassicConversions, ColumnConversions}
import org.apache.spark.sql.{Column, DataFrame, Dataset, Encoders, SparkSession, classic}

/** The calls whose names differ between lines of Spark. */
private[sparkcat] object Spark {
  private val Supported = """4\.(0\.[1-9]\d*|[1-3]\.\d+)(\D.*)?""".r

  def requireSupported(version: String = org.apache.spark.SPARK_VERSION): Unit =
    if (!Supported.matches(version))
      throw new UnsupportedOperationException(
        s"sparkcat ${Build.version} runs on Spark 4.0.1 to 4.3, and this is Spark $version.")

  /** Runs `body` under the settings of the frame's own session. */
  def within[A](frame: Dataset[_])(body: => A): A = {
    requireSupported()
    frame.sparkSession.withActive(body)
  }

  def hadoopConf(spark: SparkSession): Configuration = spark.sessionState.newHadoopConf()

  def frame(spark: SparkSession, plan: LogicalPlan): DataFrame =
    new classic.Dataset(ClassicConversions.castToImpl(spark), plan, Encoders.row(plan.schema))

  def column(expression: Expression): Column =
    ClassicConversions.ColumnConstructorExt(null).apply(expression)

  def expression(column: Column): Expression = ColumnConversions.expression(column)
}
