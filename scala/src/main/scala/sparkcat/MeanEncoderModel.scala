package sparkcat

import com.fasterxml.jackson.databind.JsonNode
import org.apache.spark.ml.param.Param
import org.apache.spark.ml.util.{MLReadable, MLReader}
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.{Column, DataFrame, Dataset}

import sparkcat.aggregation.ClassLabel
import sparkcat.folds.MeanPass
import sparkcat.keys.{Input, KeyCapture}
import sparkcat.lookup.Lookup
import sparkcat.model.{Counts, Fitted, Formula, Hierarchy, MeanFormula}
import sparkcat.scan.Scan
import sparkcat.stage.{CategoryModel, FoldedModel, ModelState, Update}
import sparkcat.storage.StageReader

/** A fitted [[MeanEncoder]]. Under `keep` an unseen category gets its nearest known prior. */
final class MeanEncoderModel private[sparkcat] (override val uid: String, shared: ModelState)
    extends CategoryModel[MeanEncoderModel](shared)
    with FoldedModel[MeanEncoderModel]
    with MeanParams[MeanEncoderModel] {

  /** Only for Spark Connect, which lists models as services. */
  def this() = this("", null)

  /** The smoothing in use for this input, estimated or set: one for each level, top first. */
  def fittedSmoothing(input: String): Array[Double] =
    lookup.encodings(positionOf(input)).smoothing.toArray

  override def transformSchema(schema: StructType): StructType = {
    noteSchemaCheck()
    super.transformSchema(schema)
  }

  override protected def scoreNew(dataset: Dataset[_]): DataFrame = lookUp(dataset)

  override protected def answer(method: String, request: JsonNode, dataset: Dataset[_]): DataFrame =
    if (method == "smoothing") reply(dataset, fittedSmoothing(request.required("input").asText))
    else super.answer(method, request, dataset)

  override protected def withState(state: ModelState): MeanEncoderModel =
    new MeanEncoderModel(uid, state)

  override protected def formula: Formula = formula(perFold = false)

  override protected def valueNames(input: Int): Option[Seq[String]] =
    Option.when(isMulticlass)(classes.toSeq.take(width))

  override protected def ancestorNames: Seq[Seq[String]] = hierarchies.map(_.ancestors)

  override protected def shapingParams: Seq[Param[_]] =
    super.shapingParams ++ Seq(targetType, positiveLabel, averageFolds) ++
      (if (getAverageFolds) Seq(numFolds, seed, foldCol) else Nil)

  override protected def requireAsFitted(): Unit = {
    super.requireAsFitted()
    val inFit =
      perInputInFit(hierarchy).lazyZip(fitted.inputs).map((entry, in) => Hierarchy(entry, in.name))
    // Ancestor columns, like all columns, may be renamed.
    if (
      !hierarchies.corresponds(inFit)((now, was) =>
        now.treeJson == was.treeJson && now.ancestors.size == was.ancestors.size)
    )
      mustRefit(hierarchy)
    blend
  }

  override protected def learnedWith(dataset: Dataset[_]): Fitted = {
    if (getAverageFolds)
      fail(
        "Cannot update: averageFolds rests on folds that were drawn for the frame of fit. Refit.")
    val (context, schema) = (dataset.sparkSession.sparkContext, dataset.schema)
    val classes = fitted.classes.map { known =>
      arranged(
        ClassLabel.learn(
          context,
          Scan.of(dataset),
          labelInput(schema),
          weight(schema),
          Some(known)),
        fitted.timeZone)
    }
    val now = pass(dataset, classes, fitted.timeZone)
    val asFitted =
      now.copy(inputs = fitted.inputs.map(input => Input.ofKeys(input.name, input.keyType)))
    val levels = now.inputs.lazyZip(asFitted.keys).map { (source, keys) =>
      keys.zipWithIndex.map { case (key, level) =>
        key.copy(input = source.atLevel(level, keys.size))
      }
    }
    // New classes come between the old ones.
    val places = Option.when(isMulticlass)(
      fitted.classes.get.keys.map(1 + KeyCapture.replay(_, classes.get.index.finder)))
    val (before, after) = (fitted.totals.cellWidth, now.statistic.width)
    val to = places.fold[Seq[Int]](0 until before)(own =>
      (0 +: own) ++ (after - (before - 1 - own.size) until after))
    Update(fitted, dataset, levels.indices.zip(levels), now.measures, now.budget)(
      _.recast(now.statistic, to)).copy(classes = classes)
  }

  override protected def trainingPass(dataset: Dataset[_]): MeanPass =
    pass(dataset, fitted.classes, fitted.timeZone)

  override protected def lookupByFold(counts: Counts): Lookup =
    ModelState.lookup(
      fitted.copy(inputs = counts.inputs, totals = counts.totals),
      formula(perFold = true))

  override protected def trainingColumns(
      frame: Dataset[_],
      values: Lookup,
      fold: Option[Column]): Seq[Column] =
    outputColumns(frame, values, raises = false, fold)

  private def width: Int =
    fitted.classes.filter(_ => isMulticlass).fold(1)(_.index.size - (if (getDropLast) 1 else 0))

  private def formula(perFold: Boolean): Formula =
    new MeanFormula(
      statistic(fitted.classes),
      blend,
      width,
      hierarchies.toIndexedSeq,
      limits,
      perFold,
      isWoe)
}

object MeanEncoderModel extends MLReadable[MeanEncoderModel] {
  override def read: MLReader[MeanEncoderModel] =
    new StageReader((uid, saved) => new MeanEncoderModel(uid, ModelState(saved())))
  override def load(path: String): MeanEncoderModel = super.load(path)
}
