package sparkcat

import org.apache.spark.ml.Transformer
import org.apache.spark.ml.param.ParamMap
import org.apache.spark.sql.functions.lit
import org.apache.spark.sql.types.{BooleanType, StructType}
import org.apache.spark.sql.{DataFrame, Dataset}

import sparkcat.shim.{Build, Spark}

/** Tells Python this jar's version: as a column name, since Connect can call only a Transformer. */
private[sparkcat] final class Handshake(override val uid: String) extends Transformer {
  def this() = this("sparkcat")

  def version: String = {
    Spark.requireSupported()
    Build.version
  }

  override def transformSchema(schema: StructType): StructType =
    new StructType().add(version, BooleanType, nullable = false)
  override def transform(dataset: Dataset[_]): DataFrame = dataset.select(lit(true).as(version))
  override def copy(extra: ParamMap): Handshake = this
}
