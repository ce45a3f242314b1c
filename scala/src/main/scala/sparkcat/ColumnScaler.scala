package sparkcat

import org.apache.spark.ml.param.{BooleanParam, Param}
import org.apache.spark.ml.util.{Identifiable, MLReadable, MLReader}
import org.apache.spark.sql.functions.when
import org.apache.spark.sql.types.{NullType, NumericType, StringType, StructType}
import org.apache.spark.sql.{DataFrame, Dataset}

import sparkcat.aggregation.ColumnSummary
import sparkcat.keys.{Input, KeyType}
import sparkcat.lookup.{ScaleKernels, ScaledInput}
import sparkcat.model.{Encoding, Fitted, FittedInput, Formula}
import sparkcat.params.{ColumnParams, InputNames, Output}
import sparkcat.plan.Frames
import sparkcat.stage.{FittedModel, FittingEstimator, ModelState}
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
      val summary = table.stats
      if (Summary.count(summary) == 0)
        fail(s"Column '${column.name}' has no values: no rows, or only null and NaN. Leave it out.")
      if (Summary.least(summary).isInfinite || Summary.greatest(summary).isInfinite)
        fail(s"Column '${column.name}' has an infinite value. Replace it with null, or clip it.")
      if (Summary.range(summary).isInfinite)
        fail(s"Column '${column.name}' spreads so far that its range overflows. Scale it down.")
      FittedInput(column.name, KeyType(NullType, combined = false), Vector(table))
    }
    new ColumnScalerModel(uid, state(inputs, Table.noRows, rows = 0))
  }
}

object ColumnScaler extends MLReadable[ColumnScaler] {
  override def read: MLReader[ColumnScaler] = new StageReader((uid, _) => new ColumnScaler(uid))
  override def load(path: String): ColumnScaler = super.load(path)
}

/** A fitted [[ColumnScaler]]. Null and NaN pass through; in a vector both are NaN. */
final class ColumnScalerModel private[sparkcat] (override val uid: String, shared: ModelState)
    extends FittedModel[ColumnScalerModel](shared)
    with ScalerParams[ColumnScalerModel] {

  /** Only for Spark Connect, which lists models as services. */
  def this() = this("", null)

  override def transformSchema(schema: StructType): StructType = {
    requireAsFitted()
    // Readers take a column with no values for text, so text fails only at its first value.
    resolveInputs(schema).filter(_.dataType != StringType).flatMap(refusal).foreach(fail)
    withOutputs(schema)
  }

  override protected def blank: ColumnScalerModel = new ColumnScalerModel(uid, state)
  override protected def formula: Formula =
    new Scale(getMethod == "minmax", getWithMean, getWithStd)

  override protected def score(dataset: Dataset[_]): DataFrame = {
    transformSchema(dataset.schema)
    warnOfIdleParams()
    val columns = resolveInputs(dataset.schema).toIndexedSeq
    val scales = columns.zip(lookup.encodings).map { case (column, scale) =>
      ScaledInput(scale.values(0), scale.values(1), refusal(column))
    }
    val sources = columns.map(_.fields.head.in(dataset))
    val added = outputs.map { output =>
      val inputs = output.inputs.map(sources)
      val scaled =
        Frames.call(ScaleKernels(output.inputs.map(scales), output.isVector), inputs)
      (if (output.isVector) scaled else when(inputs.head.isNotNull, scaled))
        .as(output.name, output.field.metadata)
    }
    Frames.select(dataset, arrange(Frames.columns(dataset), added, dataset.schema))
  }
}

object ColumnScalerModel extends MLReadable[ColumnScalerModel] {
  override def read: MLReader[ColumnScalerModel] =
    new StageReader((uid, saved) => new ColumnScalerModel(uid, ModelState(saved())))
  override def load(path: String): ColumnScalerModel = super.load(path)
}

/** A column's values are its center and its spread. */
private final class Scale(minMax: Boolean, withMean: Boolean, withStd: Boolean) extends Formula {
  override def key: String = s"minMax=$minMax withMean=$withMean withStd=$withStd"

  override def encode(fitted: Fitted, input: Int): Encoding = {
    val table = fitted.inputs(input).leaves
    val cell = table.stats
    val varies = if (table.statistic.asInstanceOf[Summary].isConstant(cell)) 0 else 1
    val scale =
      if (minMax) Array(Summary.least(cell), varies * Summary.range(cell))
      else
        Array(
          if (withMean) Summary.mean(cell) else 0,
          if (withStd) varies * Summary.deviation(cell) else 1)
    new Encoding(scale ++ scale, width = 2)
  }
}
