package sparkcat

import org.apache.spark.ml.linalg.SQLDataTypes
import org.apache.spark.ml.param.shared.{HasInputCols, HasOutputCol}
import org.apache.spark.ml.param.{IntParam, Param, StringArrayParam}
import org.apache.spark.ml.util.{Identifiable, MLReadable, MLReader}
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.{DataFrame, Dataset}

import sparkcat.aggregation.{Budget, Measures}
import sparkcat.folds.MeanPass
import sparkcat.keys.Input
import sparkcat.model.{Classes, Hierarchy}
import sparkcat.params.{FoldParams, InputNames, KeyParams, Output}
import sparkcat.plan.Frames
import sparkcat.scan.{Field, Scan}
import sparkcat.stage.{FittingEstimator, FoldedEstimator, Lesson, ModelState}
import sparkcat.statistics.Limits
import sparkcat.storage.StageReader
import sparkcat.tabular.{Layout, Source, TablePlanner, TableRequest}

private[sparkcat] trait TableParams[Self]
    extends KeyParams[Self]
    with FoldParams[Self]
    with HasInputCols
    with HasOutputCol {
  setDefault(outputCol -> "features", cleanText -> true)
  def setInputCols(value: Array[String]): Self = put(inputCols, value)
  def setOutputCol(value: String): Self = put(outputCol, value)

  final val excludeCols: StringArrayParam =
    new StringArrayParam(this, "excludeCols", "columns that are no inputs")
  def getExcludeCols: Array[String] = $(excludeCols)
  def setExcludeCols(value: Array[String]): Self = put(excludeCols, value)

  final val maxCombinations: IntParam =
    new IntParam(
      this,
      "maxCombinations",
      "the most combinations of columns to keep (>= 0)",
      atLeast[Int]("maxCombinations", 0))
  setDefault(maxCombinations, 64)
  def getMaxCombinations: Int = $(maxCombinations)
  def setMaxCombinations(value: Int): Self = put(maxCombinations, value)

  override protected def targetTypes: Seq[String] = super.targetTypes :+ "none"
  override protected def usesFolds: Boolean = hasLabel && super.usesFolds
  override protected def idleParams: Seq[(Param[_], String)] = idleLabelParams

  protected final def hasLabel: Boolean = getTargetType != "none"

  /** How many means a category gives. */
  protected final def means(classes: Option[Classes]): Int =
    if (!hasLabel) 0 else if (isMulticlass) classes.get.index.size - 1 else 1

  protected final def tableMeasures(schema: StructType, classes: Option[Classes]): Measures =
    if (hasLabel) measures(schema, classes) else Measures(weight = weight(schema))

  protected final def tableBudget(frame: Dataset[_], classes: Option[Classes]): Budget =
    budget(frame, means(classes) + 1).copy(remedy = Some("Name the largest columns in excludeCols"))

  protected final def categoriesIn(
      schema: StructType,
      layout: Layout,
      timeZone: String): Seq[Input] = {
    val names = new InputNames(schema)
    layout.keys(layout.sources(_).in(names, timeZone), getCleanText)
  }

  protected final def pass(
      frame: Dataset[_],
      layout: Layout,
      classes: Option[Classes],
      timeZone: String): MeanPass = MeanPass(
    frame.sparkSession.sparkContext,
    categoriesIn(frame.schema, layout, timeZone),
    layout.categories.map(_ => Hierarchy(Nil, None)),
    tableMeasures(frame.schema, classes),
    layout.categories.map(category => Limits(maxCategories = category.maxCategories)),
    tableBudget(frame, classes),
    timeZone
  )
}

/**
 * Turns a raw table into one dense vector. It finds the combinations of categories that predict the
 * label, and inside the `Pipeline.fit` that fits it, later stages get out-of-fold values.
 */
final class TableEncoder(override val uid: String)
    extends FittingEstimator[TableEncoder, TableEncoderModel]
    with FoldedEstimator[TableEncoder, TableEncoderModel]
    with TableParams[TableEncoder] {
  def this() = this(Identifiable.randomUID("TableEncoder"))

  override def transformSchema(schema: StructType): StructType = {
    sources(schema)
    weight(schema)
    if (hasLabel) checkTraining(schema)
    Output.requireFree(schema, Seq(getOutputCol))
    schema.add(getOutputCol, SQLDataTypes.VectorType, nullable = false)
  }

  override protected def newModel(state: ModelState): TableEncoderModel =
    new TableEncoderModel(uid, state)
  override protected def keysToCount(schema: StructType): Seq[Input] =
    columns(schema).filterNot(isVector)

  override protected def lesson(
      frame: DataFrame,
      scan: Seq[Field] => Scan,
      classes: Option[Classes]): Lesson = {
    val (schema, zone) = (frame.schema, Frames.timeZone)
    val (names, all) = (new InputNames(schema), sources(schema))
    val request = TableRequest(
      tableMeasures(schema, classes),
      folding(schema),
      getCleanText,
      getMaxCombinations,
      tableBudget(frame, classes))
    val planner = new TablePlanner(all, all.map(_.in(names, zone)), request, scan)
    val layout = planner.layout(
      columns(schema).filter(isVector).map(in => (in.name, TablePlanner.sizeOf(in, frame))))
    Lesson(
      pass(frame, layout, classes, zone),
      counts => {
        if (layout.categories.isEmpty && layout.numbers.isEmpty && layout.vectors.isEmpty)
          fail(
            s"$uid has no column to use: ${layout.notes.take(5).map(note => s"'${note.input}', as ${note.reason}").mkString("; ")}. Give it others.")
        state(counts.copy(inputs = counts.inputs ++ planner.summaries), classes, Some(layout.json))
      }
    )
  }

  private def isVector(input: Input): Boolean = input.dataType == SQLDataTypes.VectorType

  private def sources(schema: StructType): IndexedSeq[Source] =
    keysToCount(schema).flatMap(Source.allOf(_, new InputNames(schema).exists)).toVector

  private def columns(schema: StructType): Seq[Input] = {
    val names = new InputNames(schema)
    def paths(param: Param[_], listed: Iterable[String]) =
      listed.flatMap(names.resolve(_, param.name).fields).map(_.path).toSet
    val excluded = paths(excludeCols, get(excludeCols).toSeq.flatten)
    val all = get(inputCols).fold {
      // With no label to learn, one that the frame has is still no feature.
      val label = paths(labelCol, Some(getLabelCol).filter(name => hasLabel || names.has(name)))
      val taken =
        (label ++ paths(weightCol, columnOf(weightCol)) ++ paths(foldCol, columnOf(foldCol)))
          .map(_.head)
      schema.indices
        .filterNot(i => taken(i) || excluded(Seq(i)))
        .map(i => names.resolve(InputNames.quoted(schema(i).name), "The frame")): Seq[Input]
    }(listed => InputNames.distinct(listed.toSeq).map(names.resolve(_, inputCols.name)))
    val kept = all.filterNot(input => excluded(input.fields.head.path))
    if (kept.isEmpty)
      fail(s"$uid has no input: the frame has only the label, weight, fold and excluded columns.")
    kept.map(input =>
      if (names.exists(input.name)) input.copy(name = InputNames.quoted(input.name)) else input)
  }
}

object TableEncoder extends MLReadable[TableEncoder] {
  override def read: MLReader[TableEncoder] = new StageReader((uid, _) => new TableEncoder(uid))
  override def load(path: String): TableEncoder = super.load(path)
}
