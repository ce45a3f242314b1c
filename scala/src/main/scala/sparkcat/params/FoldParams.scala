package sparkcat.params

import org.apache.spark.ml.param.shared.HasSeed
import org.apache.spark.ml.param.{IntParam, Param}
import org.apache.spark.sql.types.StructType

import sparkcat.folds.Folding
import sparkcat.keys.Input
import sparkcat.scan.Field
import sparkcat.shim.Spark

/** The Params of a stage that gives out-of-fold values. */
private[sparkcat] trait FoldParams[Self] extends LabelParams[Self] with HasSeed {
  setDefault(seed, 42L)
  def setSeed(value: Long): Self = put(seed, value)

  final val numFolds: IntParam = new IntParam(
    this,
    "numFolds",
    "the folds for training values (>= 1; 1 turns them off)",
    atLeast[Int]("numFolds", 1))
  setDefault(numFolds, 5)
  def getNumFolds: Int = $(numFolds)
  def setNumFolds(value: Int): Self = put(numFolds, value)

  final val foldCol: Param[String] =
    Spark.textParam(uid, "foldCol", "rows with equal values of this column share a fold", _ => true)
  def getFoldCol: String = $(foldCol)
  def setFoldCol(value: String): Self = put(foldCol, value)

  protected def usesFolds: Boolean = getNumFolds > 1

  /** The inputs that fit reads, beside the label, the weight and `foldCol`. */
  protected def keysToCount(schema: StructType): Seq[Input]

  protected final def fieldsToCount(schema: StructType): Seq[Field] =
    (keysToCount(schema) ++ weight(schema) ++ folding(schema).foldCol :+ labelInput(schema))
      .flatMap(_.fields)

  protected final def folding(schema: StructType): Folding =
    Folding(getNumFolds, getSeed, columnOf(foldCol).map(categoryColumn(_, foldCol, schema)))
}
