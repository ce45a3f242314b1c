package sparkcat

import org.apache.spark.ml.Transformer
import org.apache.spark.ml.attribute.AttributeGroup
import org.apache.spark.ml.param.shared.{HasInputCols, HasOutputCol}
import org.apache.spark.ml.param.{IntParam, Param, ParamMap, StringArrayParam}
import org.apache.spark.ml.util.{Identifiable, MLReadable, MLReader, MLWritable, MLWriter}
import org.apache.spark.sql.types.MetadataBuilder
import org.apache.spark.sql.types._
import org.apache.spark.sql.{DataFrame, Dataset}

import sparkcat.folds.PipelineCalls
import sparkcat.lookup.{HashKernels, HashedInput}
import sparkcat.params.{InputNames, Output, StageParams}
import sparkcat.plan.{Frames, SessionRules}
import sparkcat.storage.{StageReader, StageWriter}
import sparkcat.util.Json

/**
 * Hashes columns into one sparse vector. A string, boolean or listed column, a combination and each
 * element of an array add 1 at the hash of `name=value`. A number adds itself at the hash of `name`,
 * and null or NaN adds nothing.
 */
final class HashingEncoder(override val uid: String)
    extends Transformer
    with StageParams[HashingEncoder]
    with HasInputCols
    with HasOutputCol
    with MLWritable {

  def this() = this(Identifiable.randomUID("HashingEncoder"))

  def setInputCols(value: Array[String]): HashingEncoder = put(inputCols, value)
  def setOutputCol(value: String): HashingEncoder = put(outputCol, value)

  val numFeatures: IntParam =
    new IntParam(this, "numFeatures", "the vector's size (>= 1)", atLeast[Int]("numFeatures", 1))
  setDefault(numFeatures, 1 << 18)
  def getNumFeatures: Int = $(numFeatures)
  def setNumFeatures(value: Int): HashingEncoder = put(numFeatures, value)

  val categoricalCols: StringArrayParam =
    new StringArrayParam(this, "categoricalCols", "numeric inputs to treat as categories")
  def getCategoricalCols: Array[String] = $(categoricalCols)
  def setCategoricalCols(value: Array[String]): HashingEncoder = put(categoricalCols, value)

  val hashing: Param[String] = choice("hashing", "whose indices to reproduce", "spark", "alink")
  setDefault(hashing, "spark")
  def getHashing: String = $(hashing)
  def setHashing(value: String): HashingEncoder = put(hashing, value)

  val inputTypes: Param[String] =
    jsonParam("inputTypes", "the types in training, which transform sets for sparkcat.local")
  def getInputTypes: String = $(inputTypes)
  def setInputTypes(json: String): HashingEncoder = put(inputTypes, json)

  override def transformSchema(schema: StructType): StructType = {
    val types = Json.write(Json.obj(inputs(schema).map { input =>
      input.name -> input.fields.map(field =>
        if (field.each) s"array<${field.dataType.typeName}>" else field.dataType.typeName)
    }: _*))
    Output.requireFree(schema, Seq(getOutputCol))
    synchronized {
      if (get(inputTypes).forall(_ != types && !PipelineCalls.isScoring)) setInputTypes(types): Unit
    }
    // A Connect client has only the frame to learn them from.
    val metadata = new MetadataBuilder().putString("sparkcat_input_types", types).build()
    schema.add(new AttributeGroup(getOutputCol, getNumFeatures).toStructField(metadata))
  }

  override def transform(dataset: Dataset[_]): DataFrame = SessionRules.transforming(dataset) {
    val output = transformSchema(dataset.schema).last
    val hashed = inputs(dataset.schema)
    val kernels = HashKernels(hashed, getNumFeatures, alink = getHashing == "alink")
    val vector = Frames.call(kernels, hashed.flatMap(_.fields).map(_.wholeIn(dataset)))
    Frames.select(dataset, Frames.columns(dataset) :+ vector.as(output.name, output.metadata))
  }

  override def copy(extra: ParamMap): HashingEncoder = defaultCopy(extra)

  override def write: MLWriter = new StageWriter(this)

  private def inputs(schema: StructType): Seq[HashedInput] = {
    val names = InputNames.distinct(get(inputCols).toSeq.flatten)
    val listed = get(categoricalCols).toSeq.flatten
      .map(name => names(InputNames.position(name, names, categoricalCols.name)))
      .toSet
    val columns = new InputNames(schema)
    val byName = names.map { name =>
      val input = columns.resolve(name, inputCols.name).elements
      for (part <- input.keyType.members.map(_.dataType)) part match {
        case _: NumericType | _: StringType | BooleanType | NullType => ()
        case other =>
          fail(
            s"Column '$name' has the type ${other.simpleString}, and HashingEncoder takes strings, " +
              "booleans, numbers and arrays of them. Cast it to a string.")
      }
      val isNumber = input.dataType.isInstanceOf[NumericType] && !input.isArray && !listed(name)
      (
        name,
        HashedInput(
          if (input.keyType.combined) InputNames.canonical(name) else name,
          input.fields,
          !isNumber))
    }.toMap
    val categories = names.filter(byName(_).categorical)
    // FeatureHasher adds colliding numbers in a Set's order, and the last bit depends on it.
    ((names.toSet -- categories).toSeq ++ categories).map(byName)
  }
}

object HashingEncoder extends MLReadable[HashingEncoder] {
  override def read: MLReader[HashingEncoder] = new StageReader((uid, _) => new HashingEncoder(uid))
  override def load(path: String): HashingEncoder = super.load(path)
}
