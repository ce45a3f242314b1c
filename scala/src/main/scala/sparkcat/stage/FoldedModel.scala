package sparkcat.stage

import com.fasterxml.jackson.databind.JsonNode
import org.apache.spark.ml.param.ParamMap
import org.apache.spark.sql.{Column, DataFrame, Dataset}
import org.slf4j.LoggerFactory

import sparkcat.folds.{
  FoldChoice,
  FoldedCounts,
  MeanPass,
  PipelineTicket,
  SettledRows,
  TrainingFrameWarning,
  TrainingShelf,
  TrainingValues
}
import sparkcat.lookup.Lookup
import sparkcat.model.Counts
import sparkcat.params.FoldParams
import sparkcat.plan.{Frames, SessionRules}
import sparkcat.scan.Scan

/** A model that has other values for the rows that it was fitted on. */
private[sparkcat] trait Trainable {

  /** Encodes the frame that was fitted so that no row sees its own label. */
  def transformTraining(dataset: Dataset[_]): DataFrame
}

/** The model of a [[FoldedEstimator]]. */
private[sparkcat] trait FoldedModel[M <: FoldedModel[M]]
    extends FittedModel[M]
    with FoldParams[M]
    with Trainable {
  @transient private var ticket: PipelineTicket = _

  /** The pass of fit, on this frame. */
  protected def trainingPass(dataset: Dataset[_]): MeanPass

  /** The values of counts by fold. */
  protected def lookupByFold(counts: Counts): Lookup

  /** The outputs for rows of the frame of fit, so with nothing refused. */
  protected def trainingColumns(
      frame: Dataset[_],
      values: Lookup,
      fold: Option[Column]): Seq[Column]

  /** With the values of all rows. */
  protected def scoreNew(dataset: Dataset[_]): DataFrame

  /** Encodes each row of the frame that was fitted from the other folds only. */
  override def transformTraining(dataset: Dataset[_]): DataFrame =
    SessionRules.transforming(dataset) {
      if (usesFolds) recounted(dataset).on(dataset)(outOfFold)
      else {
        checkedPass(dataset).count(Scan.of(dataset)).requireThoseOf(fitted)
        Frames.select(dataset, Frames.columns(dataset) ++ trainingColumns(dataset, lookup, None))
      }
    }

  /** As text: a multiclass label's classes in the output's order, or the other label and `positiveLabel`. */
  def classes: Array[String] = fitted.classes.toArray.flatMap(_.names)

  private[stage] def justFittedOn(dataset: Dataset[_], ticket: PipelineTicket): M = {
    this.ticket = ticket
    state.warning = new TrainingFrameWarning(uid, dataset)
    this.asInstanceOf[M]
  }

  /** Empty if there is none. Python takes it first, to put it in its own log. */
  private[sparkcat] def takeWarning(dataset: Dataset[_]): String =
    Option(state.warning).filter(_ => usesFolds).flatMap(_.take(dataset)).getOrElse("")

  protected final def noteSchemaCheck(): Unit = if (ticket != null) ticket.noteSchemaCheck()

  override protected def score(dataset: Dataset[_]): DataFrame =
    if (usesFolds && ticket != null && ticket.redeem())
      ticket.valuesOf(dataset).getOrElse(recounted(dataset)).on(dataset)(outOfFold)
    else {
      Some(takeWarning(dataset)).filter(_.nonEmpty).foreach(LoggerFactory.getLogger(getClass).warn)
      scoreNew(dataset)
    }

  override protected def answer(method: String, request: JsonNode, dataset: Dataset[_]): DataFrame =
    method match {
      case "training" if usesFolds && request.hasNonNull("shelf") =>
        val token = request.get("shelf").asText
        TrainingShelf
          .getOrMake(dataset.sparkSession, token)(recounted(dataset))
          .on(dataset)(outOfFold)
      case "training" => transformTraining(dataset)
      case "release" =>
        TrainingShelf.release(dataset.sparkSession, request.required("shelf").asText)
        dataset.select()
      case "warning" => reply(dataset, takeWarning(dataset))
      case "classes" => reply(dataset, classes)
      case _ => super.answer(method, request, dataset)
    }

  private def checkedPass(dataset: Dataset[_]): MeanPass = {
    transformSchema(dataset.schema)
    if (dataset.isStreaming)
      fail("transformTraining takes the batch frame of fit. Use transform on a stream.")
    trainingPass(dataset)
  }

  /** Rows that this stores are the result's: they go when it is garbage. */
  private def recounted(dataset: Dataset[_]): TrainingValues = {
    val pass = checkedPass(dataset)
    val rows = new SettledRows(dataset, fieldsToCount(dataset.schema))
    try {
      val folded = new FoldChoice(rows, pass, folding(dataset.schema)).count()
      folded.counts.requireThoseOf(fitted)
      new TrainingValues(folded, None)
    } catch {
      case failure: Exception =>
        rows.free()
        throw failure
    }
  }

  private def outOfFold(folded: FoldedCounts): DataFrame = {
    folded.counts.requireTwoFolds(columnOf(foldCol))
    val byFold = lookupByFold(folded.counts)
    // A copy, as Spark may plan the frame later and it must not follow this model's Params.
    val asNow: FoldedModel[M] = copy(ParamMap.empty)
    folded.extended((frame, fold) => asNow.trainingColumns(frame, byFold, Some(fold)))
  }
}
