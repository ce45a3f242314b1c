package sparkcat.params

import com.fasterxml.jackson.databind.JsonNode
import org.apache.spark.ml.param._
import org.apache.spark.ml.param.shared.HasWeightCol
import org.apache.spark.sql.Dataset
import org.apache.spark.sql.types.{NumericType, StructType}

import sparkcat.aggregation.Budget
import sparkcat.keys.Input
import sparkcat.statistics.Limits
import sparkcat.util.Json

/** The Params of every stage that learns a value for each category. */
private[sparkcat] trait CategoryParams[Self] extends ColumnParams[Self] with HasWeightCol {

  final val handleInvalid: Param[String] =
    choice("handleInvalid", "what a category not seen in fit gives", "error", "keep")
  setDefault(handleInvalid, "error")
  def getHandleInvalid: String = $(handleInvalid)
  def setHandleInvalid(value: String): Self = put(handleInvalid, value)

  final val minCount: LongParam = new LongParam(
    this,
    "minCount",
    "categories with fewer rows count as unseen (>= 1)",
    ParamValidators.gtEq[Long](1))
  def getMinCount: Long = $(minCount)
  def setMinCount(value: Long): Self = put(minCount, value)

  final val maxCategories: IntParam = new IntParam(
    this,
    "maxCategories",
    "all but this many of an input's most frequent categories count as unseen (>= 1)",
    ParamValidators.gtEq[Int](1))
  def getMaxCategories: Int = $(maxCategories)
  def setMaxCategories(value: Int): Self = put(maxCategories, value)

  final val maxModelBytes: LongParam = new LongParam(
    this,
    "maxModelBytes",
    "fit refuses a larger model (>= 1; unset: a fifth of the smallest heap)",
    ParamValidators.gtEq[Long](1))
  def getMaxModelBytes: Long = $(maxModelBytes)
  def setMaxModelBytes(value: Long): Self = put(maxModelBytes, value)

  def setWeightCol(value: String): Self = put(weightCol, value)

  protected final def limits: Limits =
    Limits(get(minCount).getOrElse(0L), get(maxCategories).getOrElse(Int.MaxValue))

  protected final def budget(frame: Dataset[_], valueWidth: Int): Budget =
    Budget(
      get(maxModelBytes).getOrElse(Budget.default(frame.sparkSession.sparkContext)),
      valueWidth)

  /** What is looked up for each input. */
  protected def keys(schema: StructType): Seq[Input] = resolveInputs(schema)

  protected final def weight(schema: StructType): Option[Input] = columnOf(weightCol).map { name =>
    val input = new InputNames(schema).resolve(name, weightCol.name)
    if (!input.dataType.isInstanceOf[NumericType])
      fail(s"weightCol '$name' has the type ${input.dataType.simpleString}. Cast it to a number.")
    input
  }

  /** Each input's entry in a JSON Param. */
  protected def perInput(param: Param[String]): Seq[Option[JsonNode]] =
    entries(param, get(param), inputNames)

  protected final def entries(
      param: Param[String],
      json: Option[String],
      inputs: Seq[String]): Seq[Option[JsonNode]] = {
    val members = json.toSeq.map(Json.parse).flatMap(Json.members)
    val byPosition =
      members.groupMap(entry => InputNames.position(entry._1, inputs, param.name))(_._2)
    for ((i, found) <- byPosition if found.size > 1)
      fail(s"${param.name} has ${found.size} entries for '${inputs(i)}'. Give it one.")
    inputs.indices.map(byPosition.get(_).map(_.head))
  }

  protected final def withOutputs(schema: StructType): StructType = {
    val added = outputs
    Output.requireFree(schema, added.map(_.name))
    StructType(schema.fields ++ added.map(_.field))
  }
}
