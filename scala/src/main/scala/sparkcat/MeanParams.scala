package sparkcat

import org.apache.spark.ml.param._
import org.apache.spark.sql.Dataset
import org.apache.spark.sql.types.StructType

import sparkcat.folds.MeanPass
import sparkcat.keys.Input
import sparkcat.model.{Blending, Classes, Hierarchy}
import sparkcat.params.{CategoryParams, FoldParams, InputNames}
import sparkcat.util.Json

/** The Params of MeanEncoder and its model, and what they mean for a frame. */
private[sparkcat] trait MeanParams[Self] extends CategoryParams[Self] with FoldParams[Self] {
  setDefault(handleInvalid, "keep")

  final val dropLast: BooleanParam =
    new BooleanParam(this, "dropLast", "whether a multiclass output leaves out the last class")
  setDefault(dropLast, true)
  def getDropLast: Boolean = $(dropLast)
  def setDropLast(value: Boolean): Self = put(dropLast, value)

  final val blending: Param[String] =
    choice("blending", "how a category's mean is blended with its prior", "additive", "sigmoid")
  setDefault(blending, "additive")
  def getBlending: String = $(blending)
  def setBlending(value: String): Self = put(blending, value)

  final val smoothing: DoubleParam = new DoubleParam(
    this,
    "smoothing",
    "the prior's weight in rows, or the sigmoid's width (>= 0; unset: estimated, or 10)",
    atLeast[Double]("smoothing", 0)
  )
  def getSmoothing: Double = $(smoothing)
  def setSmoothing(value: Double): Self = put(smoothing, value)

  final val minSamplesLeaf: DoubleParam = new DoubleParam(
    this,
    "minSamplesLeaf",
    "the count at which sigmoid blending trusts mean and prior alike (>= 0)",
    atLeast[Double]("minSamplesLeaf", 0))
  setDefault(minSamplesLeaf, 20.0)
  def getMinSamplesLeaf: Double = $(minSamplesLeaf)
  def setMinSamplesLeaf(value: Double): Self = put(minSamplesLeaf, value)

  final val hierarchy: Param[String] =
    jsonParam("hierarchy", "for any input, its ancestor columns or a tree of its values, as JSON")
  def getHierarchy: String = $(hierarchy)
  def setHierarchy(json: String): Self = put(hierarchy, json)
  def setHierarchy(entries: Map[String, Any]): Self = setHierarchy(Json.write(entries))
  def setHierarchy(entries: java.util.Map[String, _]): Self = setHierarchy(Json.write(entries))

  final val averageFolds: BooleanParam =
    new BooleanParam(this, "averageFolds", "whether to score with the mean of the folds' encodings")
  setDefault(averageFolds, false)
  def getAverageFolds: Boolean = $(averageFolds)
  def setAverageFolds(value: Boolean): Self = put(averageFolds, value)

  final val encoding: Param[String] =
    choice("encoding", "the mean, or its weight of evidence", "mean", "woe")
  setDefault(encoding, "mean")
  def getEncoding: String = $(encoding)
  def setEncoding(value: String): Self = put(encoding, value)

  protected final def isWoe: Boolean = getEncoding == "woe" && (getTargetType == "binary" ||
    fail(
      s"encoding 'woe' is for a binary label, and targetType is '$getTargetType'. Set encoding to 'mean'."))

  override protected def pools: Boolean = getPoolRare && !isSet(hierarchy)

  override protected def idleParams: Seq[(Param[_], String)] =
    super.idleParams ++ idleLabelParams ++
      Option.when(!isMulticlass)((dropLast, "targetType is not 'multiclass'")).toSeq ++
      Option.when(getBlending != "sigmoid")((minSamplesLeaf, "blending is not 'sigmoid'")) ++
      Seq(foldCol, seed).filter(_ => getNumFolds == 1).map((_, "numFolds is 1"))

  override protected def extension: (Input, Int, InputNames) => Input = {
    val above = hierarchies.toVector
    (input, i, names) => {
      val ancestors = above(i).ancestors.map(names.resolve(_, hierarchy.name))
      for (ancestor <- ancestors if ancestor.keyType.combined)
        fail(
          s"hierarchy has the combination '${ancestor.name}'. List its parts as levels of their own.")
      if (ancestors.isEmpty) input else Input.combination(input.name, ancestors :+ input)
    }
  }

  protected final def hierarchies: Seq[Hierarchy] =
    perInput(hierarchy).lazyZip(inputNames).map(Hierarchy(_, _))

  protected final def blend: Blending =
    if (getBlending == "additive") Blending(sigmoid = false, get(smoothing), 0)
    else if (get(smoothing).contains(0.0))
      fail("smoothing is 0, and sigmoid blending divides by it. Raise it.")
    else Blending(sigmoid = true, get(smoothing).orElse(Some(10.0)), getMinSamplesLeaf)

  protected final def pass(
      frame: Dataset[_],
      classes: Option[Classes],
      timeZone: String): MeanPass = {
    val schema = frame.schema
    val memory = budget(frame, statistic(classes).outputs)
    MeanPass(
      frame.sparkSession.sparkContext,
      keys(schema),
      hierarchies,
      measures(schema, classes),
      inputNames.map(_ => limits),
      memory,
      timeZone)
  }

  override protected def keysToCount(schema: StructType): Seq[Input] = keys(schema)
}
