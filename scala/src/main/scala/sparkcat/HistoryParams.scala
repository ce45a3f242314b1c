package sparkcat

import org.apache.spark.ml.param.shared.{HasInputCols, HasOutputCol}
import org.apache.spark.ml.param.{DoubleParam, Param, StringArrayParam}
import org.apache.spark.sql.Dataset
import org.apache.spark.sql.types.{BooleanType, NullType, NumericType, StructType}

import sparkcat.aggregation.Budget
import sparkcat.history.{Clock, Events, Measured}
import sparkcat.keys.Input
import sparkcat.params.{FeatureNames, InputNames, KeyParams, Output}
import sparkcat.shim.Spark

/** The Params of HistoryEncoder and its model, and what they mean for a frame. */
private[sparkcat] trait HistoryParams[Self]
    extends KeyParams[Self]
    with HasInputCols
    with HasOutputCol {
  def setInputCols(value: Array[String]): Self = put(inputCols, value)
  def setOutputCol(value: String): Self = put(outputCol, value)

  final val timeCol: Param[String] = text("timeCol", "each row's timestamp, date or number")
  def getTimeCol: String = $(timeCol)
  def setTimeCol(value: String): Self = put(timeCol, value)

  final val halfLives: StringArrayParam =
    new StringArrayParam(this, "halfLives", "how fast rows fade, such as '6 hours' or 'inf'")
  def getHalfLives: Array[String] = $(halfLives)
  def setHalfLives(value: Array[String]): Self = put(halfLives, value)

  final val labelCol: Param[String] =
    text("labelCol", "a column whose mean is kept, known after labelDelay")
  def getLabelCol: String = $(labelCol)
  def setLabelCol(value: String): Self = put(labelCol, value)

  final val labelDelay: Param[String] =
    text("labelDelay", "how long after its row a label is known")
  def getLabelDelay: String = $(labelDelay)
  def setLabelDelay(value: String): Self = put(labelDelay, value)

  final val valueCols: StringArrayParam =
    new StringArrayParam(this, "valueCols", "columns whose means are kept, known with their row")
  def getValueCols: Array[String] = $(valueCols)
  def setValueCols(value: Array[String]): Self = put(valueCols, value)

  final val smoothing: DoubleParam =
    new DoubleParam(
      this,
      "smoothing",
      "the weight in rows of the mean over all keys (>= 0)",
      atLeast[Double]("smoothing", 0))
  setDefault(smoothing, 10.0)
  def getSmoothing: Double = $(smoothing)
  def setSmoothing(value: Double): Self = put(smoothing, value)

  final val maxGap: Param[String] =
    text(
      "maxGap",
      "how old a row's newest event or label may be (unset: twice the longest gap so far)")
  def getMaxGap: String = $(maxGap)
  def setMaxGap(value: String): Self = put(maxGap, value)

  override protected def idleParams: Seq[(Param[_], String)] =
    if (columnOf(labelCol).isEmpty) Seq((labelDelay, "labelCol is unset")) else Nil

  protected final def inputNames: Seq[String] = InputNames.distinct(get(inputCols).toSeq.flatten)
  protected final def meanNames: Seq[String] =
    columnOf(labelCol).toSeq ++ get(valueCols).toSeq.flatten

  protected final def time(schema: StructType): Input =
    new InputNames(schema)
      .resolve(columnOf(timeCol).getOrElse(fail(s"$uid needs timeCol.")), timeCol.name)

  protected final def lives(clock: Clock): Seq[Double] = {
    val all = get(halfLives).toSeq.flatten.map(clock.duration(_, halfLives.name))
    if (all.isEmpty || all.contains(0.0))
      fail(
        s"$uid needs halfLives above 0: how fast rows fade, such as '1 hour', '7 days' and 'inf'.")
    all
  }

  protected final def delay(clock: Clock): Double = columnOf(labelCol).fold(0.0) { label =>
    val waited = get(labelDelay).map(clock.duration(_, labelDelay.name)).filterNot(_.isInfinite)
    waited.getOrElse(
      fail(
        s"labelCol '$label' needs a finite labelDelay: how long after its row a label is known, such as '6 hours', or '0'. " +
          "One that is too short trains on labels that scoring will not have."))
  }

  protected final def keys(schema: StructType): Seq[Input] =
    inputNames.map(categoryColumn(_, inputCols, schema).cleaned(getCleanText))

  protected final def means(schema: StructType, needsLabel: Boolean): Seq[Measured] = {
    val names = new InputNames(schema)
    val all = meanNames.zipWithIndex.map { case (name, i) =>
      val isLabel = i == 0 && columnOf(labelCol).nonEmpty
      val param = (if (isLabel) labelCol else valueCols).name
      val input = Option.when(!isLabel || needsLabel || names.has(name))(names.resolve(name, param))
      for (
        kind <- input.map(_.dataType)
        if !kind.isInstanceOf[NumericType] && kind != BooleanType && kind != NullType
      )
        fail(s"$param '$name' has the type ${kind.simpleString}. Give it numbers or booleans.")
      Measured(name, input, isLabel)
    }
    for (
      label <- all.filter(_.isLabel).flatMap(_.input);
      other <- keys(schema) ++ all.tail.flatMap(_.input)
    )
      if (other.fields.contains(label.fields.head))
        fail(
          s"'${other.name}' holds labelCol '${label.name}', and would show labels before labelDelay. Leave the label out of it.")
    all
  }

  protected final def events(frame: Dataset[_], needsLabel: Boolean): Events = {
    if (frame.isStreaming)
      fail(s"$uid needs rows in order of time, so it takes no stream. Use foreachBatch.")
    val (schema, clock) = (frame.schema, Clock.of(time(frame.schema)))
    Events(frame, keys(schema), time(schema), means(schema, needsLabel), lives(clock), delay(clock))
  }

  protected final def stateBudget(frame: Dataset[_]): Budget =
    budget(frame, 0).copy(remedy =
      Some("Leave out an input or a half-life, or shorten labelDelay, whose rows are kept"))

  protected final def output: Output = {
    val ofKey =
      "since" +: getHalfLives.toSeq.flatMap(life => ("count" +: meanNames).map(_ + "_" + life))
    Output(
      getOutputCol,
      Nil,
      Some(FeatureNames.portable(inputNames.flatMap(input => ofKey.map(input + "_" + _)))))
  }

  protected final def withOutput(schema: StructType, needsLabel: Boolean): StructType = {
    val clock = Clock.of(time(schema))
    keys(schema)
    means(schema, needsLabel)
    lives(clock)
    delay(clock)
    get(maxGap).foreach(clock.duration(_, maxGap.name))
    Output.requireFree(schema, Seq(getOutputCol))
    schema.add(output.field)
  }

  private def text(name: String, doc: String): Param[String] =
    Spark.textParam(uid, name, doc, _ => true)
}
