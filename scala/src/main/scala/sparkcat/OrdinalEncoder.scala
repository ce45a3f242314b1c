package sparkcat

import com.fasterxml.jackson.databind.JsonNode
import org.apache.spark.ml.attribute.{Attribute, AttributeGroup, NominalAttribute}
import org.apache.spark.ml.param.{BooleanParam, IntParam, Param}
import org.apache.spark.ml.util.{Identifiable, MLReadable, MLReader}
import org.apache.spark.sql.Dataset
import org.apache.spark.sql.types.{StructField, StructType}

import sparkcat.keys.{Input, ListedKeys}
import sparkcat.model.{Counts, FittedInput}
import sparkcat.params.{CategoryParams, Output}
import sparkcat.plan.Frames
import sparkcat.stage.CategoryEstimator
import sparkcat.statistics.{ListPlace, Table}
import sparkcat.storage.StageReader
import sparkcat.util.{Json, Text}

private[sparkcat] trait OrdinalParams[Self] extends CategoryParams[Self] {
  final val categories: Param[String] =
    jsonParam("categories", "for any input, the list of its categories in order, as JSON")
  def getCategories: String = $(categories)
  def setCategories(json: String): Self = put(categories, json)
  def setCategories(lists: Map[String, Seq[Any]]): Self = setCategories(Json.write(lists))
  def setCategories(lists: java.util.Map[String, _]): Self = setCategories(Json.write(lists))

  final val order: Param[String] =
    choice("order", "how to order the categories of an input with no list", "value", "frequency")
  setDefault(order, "value")
  def getOrder: String = $(order)
  def setOrder(value: String): Self = put(order, value)

  final val startIndex: IntParam = new IntParam(this, "startIndex", "the first category's code")
  setDefault(startIndex, 1)
  def getStartIndex: Int = $(startIndex)
  def setStartIndex(value: Int): Self = put(startIndex, value)

  final val nominal: BooleanParam = new BooleanParam(
    this,
    "nominal",
    "whether to stand in for StringIndexer: codes from 0, with nominal metadata")
  setDefault(nominal, false)
  def getNominal: Boolean = $(nominal)
  def setNominal(value: Boolean): Self = put(nominal, value)

  /** An input's attribute under `nominal`, before the categories are known. */
  protected def attributeOf(input: Int): NominalAttribute = NominalAttribute.defaultAttr

  override protected def fieldOf(output: Output): StructField =
    if (!getNominal) output.field
    else
      output.features.fold(attributeOf(output.inputs.head).withName(output.name).toStructField()) {
        names =>
          val attributes = output.inputs.lazyZip(names).map(attributeOf(_).withName(_): Attribute)
          new AttributeGroup(output.name, attributes.toArray).toStructField()
      }

  protected final def allListed: Boolean = perInput(categories).forall(_.nonEmpty)

  override protected def idleParams: Seq[(Param[_], String)] =
    super.idleParams ++ Option.when(allListed)((order, "every input has a list in categories")) ++
      Option.when(getNominal)((startIndex, "nominal codes start at 0"))
}

/** Replaces each category with its place in an order that is given or learned. */
final class OrdinalEncoder(override val uid: String)
    extends CategoryEstimator[OrdinalEncoder, OrdinalEncoderModel]
    with OrdinalParams[OrdinalEncoder] {

  def this() = this(Identifiable.randomUID("OrdinalEncoder"))

  override def transformSchema(schema: StructType): StructType = {
    val result = super.transformSchema(schema)
    listed(schema)
    for (param <- Seq(minCount, maxCategories, weightCol) if isSet(param) && allListed)
      fail(s"${param.name} needs counts, but every input has a list in categories. Clear it.")
    result
  }

  override protected def learn(dataset: Dataset[_]): OrdinalEncoderModel = {
    val lists = listed(dataset.schema)
    val unlisted = keys(dataset.schema).zip(lists).collect { case (input, None) => input }
    val counts =
      if (unlisted.isEmpty) Counts(Vector.empty, Table.noRows, 0) else count(dataset, unlisted)
    val remaining = counts.inputs.iterator
    new OrdinalEncoderModel(
      uid,
      state(counts.copy(inputs = lists.map(_.getOrElse(remaining.next())).toVector)))
  }

  private def listed(schema: StructType): Seq[Option[FittedInput]] =
    keys(schema).zip(perInput(categories)).map { case (input, list) =>
      list.map(fromList(input, _))
    }

  private def fromList(input: Input, list: JsonNode): FittedInput = {
    if (!list.isArray || list.isEmpty)
      fail(
        s"categories has ${Text.brief(list)} for column '${input.name}'. Give a list of at least one category.")
    val keys = new ListedKeys(categories.name, input.name, input.keyType, Frames.timeZone)
    val table = new Table(keys.index, ListPlace, 1).reserve(list.size)
    for ((value, place) <- Json.items(list).zipWithIndex) {
      if (keys.add(value) != place)
        fail(
          s"categories has a repeat, ${Text.brief(value)}, for column '${input.name}'. " + "List each category once.")
      ListPlace.set(table, place, place)
    }
    FittedInput(input.name, input.keyType, Vector(table))
  }
}

object OrdinalEncoder extends MLReadable[OrdinalEncoder] {
  override def read: MLReader[OrdinalEncoder] = new StageReader((uid, _) => new OrdinalEncoder(uid))
  override def load(path: String): OrdinalEncoder = super.load(path)
}
