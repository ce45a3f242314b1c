package sparkcat

import org.apache.spark.ml.param.{BooleanParam, Param}
import org.apache.spark.ml.util.{Identifiable, MLReadable, MLReader}
import org.apache.spark.sql.Dataset
import org.apache.spark.sql.types.{NullType, NumericType, StructType}

import sparkcat.aggregation.ColumnSummary
import sparkcat.keys.Input
import sparkcat.model.Counts
import sparkcat.params.{ColumnParams, InputNames, Output}
import sparkcat.stage.FittingEstimator
import sparkcat.statistics.{Summary, Table}
import sparkcat.storage.StageReader

private[sparkcat] trait ScalerParams[Self] extends ColumnParams[Self] {
  final val method: Param[String] = choice("method", "how to scale", "standard", "minmax")
  setDefault(method, "standard")
  def getMethod: String = $(method)
  def setMethod(value: String): Self = put(method, value)

  final val withMean: BooleanParam =
    new BooleanParam(this, "withMean", "whether the standard method subtracts the mean")
  setDefault(withMean, true)
  def getWithMean: Boolean = $(withMean)
  def setWithMean(value: Boolean): Self = put(withMean, value)

  final val withStd: BooleanParam =
    new BooleanParam(this, "withStd", "whether the standard method divides by the sample deviation")
  setDefault(withStd, true)
  def getWithStd: Boolean = $(withStd)
  def setWithStd(value: Boolean): Self = put(withStd, value)

  override protected def idleParams: Seq[(Param[_], String)] =
    if (getMethod == "minmax") Seq(withMean, withStd).map((_, "method is 'minmax'")) else Nil

  protected final def refusal(input: Input): Option[String] =
    Option.unless(input.dataType.isInstanceOf[NumericType] || input.dataType == NullType)(
      s"Column '${input.name}' has the type ${input.dataType.simpleString}, and ColumnScaler takes " +
        "numbers. Cast it; for a CSV file, give the reader a schema or a nullValue.")

  /** The position of each output among the result's columns: its own input's, if named like it. */
  protected final def places(schema: StructType): Seq[Int] = {
    val inputs = resolveInputs(schema).toIndexedSeq
    val fold = InputNames.folding
    val replaced = outputs.map { output =>
      val path = inputs(output.inputs.head).fields.head.path
      Some(path.head).filter(i =>
        !output.isVector && path.size == 1 && fold(schema(i).name) == fold(output.name))
    }
    Output.requireFree(schema, outputs.map(_.name), replaced(_).nonEmpty)
    val appended = Iterator.from(schema.size)
    replaced.map(_.getOrElse(appended.next()))
  }

  protected final def arrange[A](existing: Seq[A], added: Seq[A], schema: StructType): Seq[A] =
    (existing.indices.zip(existing).toMap ++ places(schema).zip(added)).toSeq.sortBy(_._1).map(_._2)

  protected final def withOutputs(schema: StructType): StructType = StructType(
    arrange(schema, outputs.map(output => output.field.copy(nullable = !output.isVector)), schema))
}

/** Standardizes numeric columns, or scales them to 0..1, with no assembling first. */
final class ColumnScaler(override val uid: String)
    extends FittingEstimator[ColumnScaler, ColumnScalerModel]
    with ScalerParams[ColumnScaler] {

  def this() = this(Identifiable.randomUID("ColumnScaler"))

  override def transformSchema(schema: StructType): StructType = {
    resolveInputs(schema).flatMap(refusal).foreach(fail)
    withOutputs(schema)
  }

  override protected def learn(dataset: Dataset[_]): ColumnScalerModel = {
    val columns = resolveInputs(dataset.schema)
    val inputs = columns.zip(ColumnSummary.of(dataset, columns)).map { case (column, table) =>
      if (Summary.count(table.stats) == 0)
        fail(s"Column '${column.name}' has no values: no rows, or only null and NaN. Leave it out.")
      ColumnSummary.fitted(column.name, table)
    }
    new ColumnScalerModel(uid, state(Counts(inputs.toVector, Table.noRows, rows = 0)))
  }
}

object ColumnScaler extends MLReadable[ColumnScaler] {
  override def read: MLReader[ColumnScaler] = new StageReader((uid, _) => new ColumnScaler(uid))
  override def load(path: String): ColumnScaler = super.load(path)
}
