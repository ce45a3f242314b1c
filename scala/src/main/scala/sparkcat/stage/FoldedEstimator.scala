package sparkcat.stage

import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.{DataFrame, Dataset}

import sparkcat.aggregation.{Budget, ClassLabel}
import sparkcat.folds.{
  FoldChoice,
  MeanPass,
  PipelineEnd,
  PipelineTicket,
  SettledRows,
  TrainingShelf,
  TrainingValues
}
import sparkcat.model.{Classes, Counts}
import sparkcat.params.FoldParams
import sparkcat.plan.Frames
import sparkcat.scan.{Field, Scan}

/** What is left to learn of a frame: a pass, and the model that its counts make. */
private[sparkcat] final case class Lesson(pass: MeanPass, state: Counts => ModelState)

/** An estimator whose one pass also gives the Pipeline that fits it out-of-fold values. */
private[sparkcat] trait FoldedEstimator[E, M <: FoldedModel[M]]
    extends FittingEstimator[E, M]
    with FoldParams[E] {
  protected def lesson(frame: DataFrame, scan: Seq[Field] => Scan, classes: Option[Classes]): Lesson
  protected def newModel(state: ModelState): M

  /** Whether the model itself is made of the folds. */
  protected def keepsFolds: Boolean = false

  protected final def checkTraining(schema: StructType): Unit = {
    if (!hasNamedClasses) label(schema, None)
    val labels = labelInput(schema).fields
    for (
      input <- keysToCount(schema) ++ folding(schema).foldCol
      if labels.forall(input.fields.contains)
    )
      fail(
        s"'${input.name}' holds labelCol '$getLabelCol', so its values would give each row's label away. " +
          "Leave the label out of the inputs, the hierarchy and foldCol.")
    PipelineEnd.noteSchemaCheck()
  }

  override protected def learn(dataset: Dataset[_]): M = {
    val ticket = new PipelineTicket
    val marked = TrainingShelf.unmarked(dataset)
    val frame = marked.fold(dataset.toDF())(_._2)
    val keep = marked
      .map { case (token, _) => TrainingShelf.put(frame.sparkSession, token, _) }
      .orElse(Option.when(ticket.isInPipeline)(ticket.hold(frame, _)))
    val state =
      if (usesFolds && (keep.nonEmpty || keepsFolds)) learnByFold(frame, keep)
      else {
        val Lesson(pass, state) = lessonOf(frame, Scan.of(frame))
        state(pass.count(Scan.of(frame)))
      }
    newModel(state).justFittedOn(frame, ticket)
  }

  /** One pass gives the model and, for whoever will `keep` them, the training values. */
  private def learnByFold(frame: DataFrame, keep: Option[TrainingValues => Unit]): ModelState = {
    val rows = new SettledRows(frame, fieldsToCount(frame.schema))
    var isKept = false
    try {
      val Lesson(pass, state) = lessonOf(frame, rows.scan)
      val folded =
        try Some(new FoldChoice(rows, pass, folding(frame.schema)).count())
        catch {
          // A Pipeline that ends with this stage never asks for the folds.
          case _: Budget.Exceeded if !keepsFolds => None
        }
      val counts = folded.fold(pass.count(rows.scan))(_.counts)
      if (keepsFolds) counts.requireTwoFolds(columnOf(foldCol))
      val learned = state(if (keepsFolds) counts else counts.withoutFolds)
      for (keeper <- keep; kept <- folded) {
        keeper(new TrainingValues(kept, Some(rows)))
        isKept = true
      }
      learned
    } finally if (!isKept) rows.free()
  }

  private def lessonOf(frame: DataFrame, scan: Seq[Field] => Scan): Lesson = {
    val (context, schema) = (frame.sparkSession.sparkContext, frame.schema)
    val classes = Option.when(hasNamedClasses) {
      arranged(
        ClassLabel.learn(context, scan, labelInput(schema), weight(schema), None),
        Frames.timeZone)
    }
    lesson(frame, scan, classes)
  }
}
