package sparkcat.params

import org.apache.spark.ml.attribute.{Attribute, AttributeGroup, NumericAttribute}
import org.apache.spark.ml.linalg.SQLDataTypes
import org.apache.spark.ml.param.shared.{HasInputCol, HasInputCols, HasOutputCol, HasOutputCols}
import org.apache.spark.sql.types.{StructField, StructType}

import sparkcat.table.Input

/**
 * An output column, made from the inputs at these positions.
 *
 * @param features the names of a vector's entries: empty until data decides them, None for a double
 */
private[sparkcat] final case class Output(
    name: String,
    inputs: Seq[Int],
    features: Option[Seq[String]]) {
  def isVector: Boolean = features.nonEmpty

  def field: StructField = features match {
    case None => NumericAttribute.defaultAttr.withName(name).toStructField()
    case Some(Seq()) => StructField(name, SQLDataTypes.VectorType, nullable = false)
    case Some(names) =>
      val attributes = names.map[Attribute](NumericAttribute.defaultAttr.withName)
      new AttributeGroup(name, attributes.toArray).toStructField()
  }
}

private[sparkcat] object Output {

  /** Refuses an output whose name is taken, unless it `replaces` the column. */
  def requireFree(
      schema: StructType,
      names: Seq[String],
      replaces: Int => Boolean = _ => false): Unit = {
    val columns = new InputNames(schema)
    val folded = names.map(InputNames.folding)
    val repeated = folded.diff(folded.distinct).toSet
    for ((name, i) <- names.zipWithIndex)
      if (name.isEmpty || repeated(folded(i)) || columns.exists(name) && !replaces(i))
        throw new IllegalArgumentException(
          s"The output column '$name' ${if (name.isEmpty) "has no name" else "already exists"}. " +
            "Choose another name in outputCol or outputCols.")
  }
}

/** Which columns a fitted stage reads and writes. */
private[sparkcat] trait ColumnParams[Self]
    extends StageParams[Self]
    with HasInputCol
    with HasInputCols
    with HasOutputCol
    with HasOutputCols {

  def setInputCol(value: String): Self = put(inputCol, value)
  def setInputCols(value: Array[String]): Self = put(inputCols, value)
  def setOutputCol(value: String): Self = put(outputCol, value)
  def setOutputCols(value: Array[String]): Self = put(outputCols, value)

  /** What to append to an input's name for each of its values, where it has several. */
  protected def valueNames: Option[Seq[String]] = None

  protected final def inputNames: Seq[String] = (get(inputCol), get(inputCols)) match {
    case (Some(name), None) => Seq(name)
    case (None, Some(names)) => InputNames.distinct(names.toSeq)
    case _ => fail(s"$uid needs exactly one of inputCol and inputCols.")
  }

  protected final def resolveInputs(schema: StructType): Seq[Input] = {
    val names = new InputNames(schema)
    inputNames.map(names.resolve(_, if (isSet(inputCol)) inputCol.name else inputCols.name))
  }

  protected final def outputs: Seq[Output] = {
    val inputs = inputNames.toIndexedSeq
    val suffixes = valueNames
    def features(input: String) = suffixes.map(_.map(suffix => s"${input}_$suffix"))
    get(outputCols) match {
      case None if isSet(inputCol) => Seq(Output(getOutputCol, Seq(0), features(inputs.head)))
      case None =>
        val names = inputs.flatMap(input => features(input).getOrElse(Seq(input)))
        Seq(Output(getOutputCol, inputs.indices, Some(names)))
      case Some(_) if isSet(outputCol) || isSet(inputCol) =>
        fail(s"$uid has outputCols, which goes with inputCols. Clear inputCol and outputCol.")
      case Some(names) if names.length != inputs.size =>
        fail(
          s"$uid has ${inputs.size} inputCols but ${names.length} outputCols. Give one for each.")
      case Some(names) => inputs.indices.map(i => Output(names(i), Seq(i), features(inputs(i))))
    }
  }
}
