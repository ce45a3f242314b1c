package sparkcat

import org.apache.spark.ml.linalg.SQLDataTypes
import org.apache.spark.ml.param.Param
import org.apache.spark.ml.util.{MLReadable, MLReader}
import org.apache.spark.sql.types.{NullType, StructType}
import org.apache.spark.sql.{Column, DataFrame, Dataset, Row}

import sparkcat.folds.MeanPass
import sparkcat.keys.Input
import sparkcat.lookup.{Lookup, Passed, PassedNumber, PassedVector, Shape}
import sparkcat.model.{Counts, Fitted, FittedInput, Formula}
import sparkcat.params.{FeatureNames, InputNames, Output}
import sparkcat.plan.Frames
import sparkcat.report.{Description, Html}
import sparkcat.stage.{FittedModel, FoldedModel, ModelState}
import sparkcat.statistics.Summary
import sparkcat.storage.StageReader
import sparkcat.tabular.{Layout, TableFormula}
import sparkcat.util.Json

/** A fitted [[TableEncoder]]. An unseen category gets the prior, and the share of half a row. */
final class TableEncoderModel private[sparkcat] (override val uid: String, shared: ModelState)
    extends FittedModel[TableEncoderModel](shared)
    with FoldedModel[TableEncoderModel]
    with TableParams[TableEncoderModel] {

  /** Only for Spark Connect, which lists models as services. */
  def this() = this("", null)

  @transient private lazy val layout = Layout.parse(fitted.layout.get)

  override def transformSchema(schema: StructType): StructType = {
    noteSchemaCheck()
    requireAsFitted()
    for ((key, input) <- keysToCount(schema).zip(fitted.inputs)) input.keyType.partsIn(key)
    passed(schema)
    Output.requireFree(schema, Seq(getOutputCol))
    schema.add(output.field)
  }

  override def featureNames(): Array[String] = {
    val ofLabel =
      if (isMulticlass) classes.toSeq.init.map("mean_" + _)
      else Seq.fill(means(fitted.classes))("mean")
    val names = layout.categories.flatMap(category =>
      (ofLabel :+ "share").map(s"${layout.nameOf(category)}_" + _)) ++
      layout.numbers.flatMap { case (source, flagged) =>
        val name = layout.sources(source).name
        name +: Option.when(flagged)(s"${name}_missing").toSeq
      } ++ layout.vectors.flatMap { case (column, size) =>
        (0 until size).map(i => s"${column}_$i")
      }
    FeatureNames.portable(names.map(_.replace("`", ""))).toArray
  }

  override protected def withState(state: ModelState): TableEncoderModel =
    new TableEncoderModel(uid, state)
  override protected def formula: Formula = new TableFormula(means(fitted.classes), perFold = false)
  override protected def scoring: Map[String, Any] = Json.obj("features" -> featureNames())
  override protected def keysToCount(schema: StructType): Seq[Input] =
    categoriesIn(schema, layout, fitted.timeZone)
  override protected def trainingPass(dataset: Dataset[_]): MeanPass =
    pass(dataset, layout, fitted.classes, fitted.timeZone)

  override protected def shapingParams: Seq[Param[_]] =
    Seq(inputCols, excludeCols, targetType, positiveLabel, weightCol, cleanText, maxCombinations)

  override protected def lookupByFold(counts: Counts): Lookup =
    ModelState.lookup(
      fitted.copy(inputs = counts.inputs, totals = counts.totals),
      new TableFormula(means(fitted.classes), perFold = true))

  override protected def scoreNew(dataset: Dataset[_]): DataFrame = {
    transformSchema(dataset.schema)
    Frames.select(dataset, Frames.columns(dataset) ++ trainingColumns(dataset, lookup, None))
  }

  override protected def trainingColumns(
      frame: Dataset[_],
      values: Lookup,
      fold: Option[Column]): Seq[Column] = {
    val shape = Shape.Dense(passed(frame.schema))
    val vector =
      values.column(frame, keysToCount(frame.schema).zipWithIndex, shape, raises = false, fold)
    Seq(vector.as(output.name, output.field.metadata))
  }

  override protected def learnedWith(dataset: Dataset[_]): Fitted =
    fail("Cannot update: a fit on both frames could choose other columns and combinations. Refit.")

  override protected def sizeOf(input: FittedInput): String =
    if (input.leaves.statistic.isInstanceOf[Summary]) "scaled"
    else s"${input.leaves.size} categories"

  override protected def charts: Seq[String] =
    Html.bars(layout.categories.map(layout.nameOf), fitted, lookup.encodings)

  override protected def description: Description = {
    val learned =
      Description.ofCategories(layout.categories.map(layout.nameOf), fitted, lookup.encodings)
    val byName = learned.rows.map(row => row.getString(0) -> row.toSeq.tail).toMap
    val rows = layout.notes.map { note =>
      Row.fromSeq(
        Seq(note.input, note.role, note.reason) ++ byName
          .getOrElse(note.input, learned.schema.tail.map(_ => null)))
    }
    Description(
      learned.columns.replace("input string", "input string, role string, reason string"),
      rows)
  }

  private def output: Output = Output(getOutputCol, Nil, Some(featureNames().toSeq))

  private def passed(schema: StructType): Seq[Passed] = {
    val names = new InputNames(schema)
    val numbers = layout.numbers.lazyZip(lookup.encodings.drop(layout.categories.size)).map {
      case ((source, flagged), scale) =>
        val input = layout.sources(source).in(names, fitted.timeZone)
        input.keyType.requireSupported(input.name)
        PassedNumber(input.name, input.fields.head, scale.values(0), scale.values(1), flagged)
    }
    numbers ++ layout.vectors.map { case (column, size) =>
      val input = names.resolve(column, "The model")
      if (input.dataType != SQLDataTypes.VectorType && input.dataType != NullType)
        fail(
          s"Column '$column' had vectors in fit and has the type ${input.dataType.simpleString} now. Convert it.")
      PassedVector(column, input.fields.head, size)
    }
  }
}

object TableEncoderModel extends MLReadable[TableEncoderModel] {
  override def read: MLReader[TableEncoderModel] =
    new StageReader((uid, saved) => new TableEncoderModel(uid, ModelState(saved())))
  override def load(path: String): TableEncoderModel = super.load(path)
}
