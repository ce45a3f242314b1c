package sparkcat

import com.fasterxml.jackson.databind.JsonNode
import org.apache.spark.ml.param.{IntParam, Param}
import org.apache.spark.ml.util.{Identifiable, MLReadable, MLReader}
import org.apache.spark.sql.Dataset
import org.apache.spark.sql.types.StructType

import sparkcat.keys.{Input, ListedKeys}
import sparkcat.model.{Encoding, Fitted, FittedInput, Formula}
import sparkcat.params.CategoryParams
import sparkcat.plan.Frames
import sparkcat.stage.{CategoryEstimator, CategoryModel, ModelState}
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

  protected final def allListed: Boolean = perInput(categories).forall(_.nonEmpty)

  override protected def idleParams: Seq[(Param[_], String)] =
    if (allListed) Seq((order, "every input has a list in categories")) else Nil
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
    if (unlisted.isEmpty)
      new OrdinalEncoderModel(uid, state(lists.flatten, Table.noRows, 0))
    else {
      val (counted, tally) = count(dataset, unlisted)
      val remaining = counted.iterator
      val inputs = lists.map(_.getOrElse(remaining.next()))
      new OrdinalEncoderModel(uid, state(inputs, tally.totals, tally.rows))
    }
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

/** A fitted [[OrdinalEncoder]]. Under `keep` an unseen category gives `startIndex` - 1. */
final class OrdinalEncoderModel private[sparkcat] (override val uid: String, shared: ModelState)
    extends CategoryModel[OrdinalEncoderModel](shared)
    with OrdinalParams[OrdinalEncoderModel] {

  /** Only for Spark Connect, which lists models as services. */
  def this() = this("", null)

  override protected def blank: OrdinalEncoderModel = new OrdinalEncoderModel(uid, state)
  override protected def formula: Formula =
    new Ordinal(getOrder == "frequency", getStartIndex.toDouble)

  override protected def requireAsFitted(): Unit = {
    super.requireAsFitted()
    if (perInput(categories) != perInputInFit(categories)) mustRefit(categories)
  }
}

object OrdinalEncoderModel extends MLReadable[OrdinalEncoderModel] {
  override def read: MLReader[OrdinalEncoderModel] =
    new StageReader((uid, saved) => new OrdinalEncoderModel(uid, ModelState(saved())))
  override def load(path: String): OrdinalEncoderModel = super.load(path)
}

private final class Ordinal(byFrequency: Boolean, start: Double) extends Formula {
  override def key: String = s"byFrequency=$byFrequency start=$start"

  override def encode(fitted: Fitted, input: Int): Encoding = {
    val table = fitted.inputs(input).leaves
    val places = new Array[Double](table.size)
    if (table.statistic == ListPlace)
      for (id <- places.indices) places(id) = ListPlace.of(table, id)
    else {
      val ids = table.sorted(Array.range(0, table.size), byFrequency)
      for (place <- ids.indices) places(ids(place)) = place.toDouble
    }
    Encoding.ofLeaves(fitted.inputs(input), unseen = start - 1)(places(_) + start)
  }
}
