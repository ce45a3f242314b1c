package sparkcat

import org.apache.spark.ml.Transformer
import org.apache.spark.ml.attribute.AttributeGroup
import org.apache.spark.ml.param.shared.{HasInputCols, HasNumFeatures, HasOutputCol}
import org.apache.spark.ml.param.{Param, ParamMap, StringArrayParam}
import org.apache.spark.ml.util.{Identifiable, MLReadable, MLReader, MLWritable, MLWriter}
import org.apache.spark.sql.types._
import org.apache.spark.sql.{DataFrame, Dataset}

import sparkcat.lookup.{HashKernels, HashedInput}
import sparkcat.params.{InputNames, Output, StageParams}
import sparkcat.plan.{Frames, SessionRules}
import sparkcat.scan.Field
import sparkcat.storage.{StageReader, StageWriter}

/**
 * Hashes columns into one sparse vector. A string, boolean or listed column adds 1 at the hash of
 * `name=value`, a number adds itself at the hash of `name`, and null or NaN adds nothing.
 */
final class HashingEncoder(override val uid: String)
    extends Transformer
    with StageParams[HashingEncoder]
    with HasInputCols
    with HasOutputCol
    with HasNumFeatures
    with MLWritable {

  def this() = this(Identifiable.randomUID("HashingEncoder"))

  def setInputCols(value: Array[String]): HashingEncoder = put(inputCols, value)
  def setOutputCol(value: String): HashingEncoder = put(outputCol, value)
  def setNumFeatures(value: Int): HashingEncoder = put(numFeatures, value)

  val categoricalCols: StringArrayParam =
    new StringArrayParam(this, "categoricalCols", "numeric inputs to treat as categories")
  def getCategoricalCols: Array[String] = $(categoricalCols)
  def setCategoricalCols(value: Array[String]): HashingEncoder = put(categoricalCols, value)

  val hashing: Param[String] = choice("hashing", "whose indices to reproduce", "spark", "alink")
  setDefault(hashing, "spark")
  def getHashing: String = $(hashing)
  def setHashing(value: String): HashingEncoder = put(hashing, value)

  override def transformSchema(schema: StructType): StructType = {
    inputs(schema)
    Output.requireFree(schema, Seq(getOutputCol))
    schema.add(new AttributeGroup(getOutputCol, getNumFeatures).toStructField())
  }

  override def transform(dataset: Dataset[_]): DataFrame = SessionRules.transforming(dataset) {
    val output = transformSchema(dataset.schema).last
    val (hashed, fields) = inputs(dataset.schema).unzip
    val kernels = HashKernels(hashed, getNumFeatures, alink = getHashing == "alink")
    val vector = Frames.call(kernels, fields.map(_.in(dataset)))
    Frames.select(dataset, Frames.columns(dataset) :+ vector.as(output.name, output.metadata))
  }

  override def copy(extra: ParamMap): HashingEncoder = defaultCopy(extra)

  override def write: MLWriter = new StageWriter(this)

  private def inputs(schema: StructType): Seq[(HashedInput, Field)] = {
    val names = InputNames.distinct(get(inputCols).toSeq.flatten)
    val listed = get(categoricalCols).toSeq.flatten
      .map(name => names(InputNames.position(name, names, categoricalCols.name)))
      .toSet
    val columns = new InputNames(schema)
    val byName = names.map { name =>
      val input = columns.resolve(name, inputCols.name)
      val categorical = input.dataType match {
        case _: NumericType => listed(name)
        case _: StringType | BooleanType | NullType => true
        case other =>
          fail(
            s"Column '$name' has the type ${other.simpleString}, and HashingEncoder takes strings, " +
              "booleans and numbers. Cast it to a string.")
      }
      (name, (HashedInput(name, input.dataType, categorical), input.fields.head))
    }.toMap
    val categories = names.filter(byName(_)._1.categorical)
    // FeatureHasher adds colliding numbers in a Set's order, and the last bit depends on it.
    ((names.toSet -- categories).toSeq ++ categories).map(byName)
  }
}

object HashingEncoder extends MLReadable[HashingEncoder] {
  override def read: MLReader[HashingEncoder] = new StageReader((uid, _) => new HashingEncoder(uid))
  override def load(path: String): HashingEncoder = super.load(path)
}
