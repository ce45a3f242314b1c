package sparkcat

import org.apache.spark.ml.util.{Identifiable, MLReadable, MLReader}
import org.apache.spark.sql.Dataset
import org.apache.spark.sql.types.StructType

import sparkcat.aggregation.ClassLabel
import sparkcat.folds.MeanPass
import sparkcat.plan.Frames
import sparkcat.stage.CategoryEstimator
import sparkcat.storage.StageReader

/**
 * Replaces each category with its mean label, blended with a prior. Inside the `Pipeline.fit` that
 * fits it, later stages get out-of-fold values, so no row is trained on its own label.
 */
final class MeanEncoder(override val uid: String)
    extends CategoryEstimator[MeanEncoder, MeanEncoderModel]
    with MeanParams[MeanEncoder] {

  def this() = this(Identifiable.randomUID("MeanEncoder"))

  override def transformSchema(schema: StructType): StructType = {
    val result = super.transformSchema(schema)
    if (isMulticlass) categoryColumn(getLabelCol, labelCol, schema) else label(schema, None)
    folding(schema)
    for ((key, above) <- keys(schema).zip(hierarchies))
      above.tree(key.name, key.keyType, Frames.timeZone)
    blend
    if (getAverageFolds && getNumFolds == 1) fail("averageFolds needs folds. Set numFolds above 1.")
    result
  }

  override protected def valueNames(input: Int): Option[Seq[String]] =
    Option.when(isMulticlass)(Nil)

  override protected def learn(dataset: Dataset[_]): MeanEncoderModel = {
    val classes = Option.when(isMulticlass) {
      val labels = categoryColumn(getLabelCol, labelCol, dataset.schema)
      ClassLabel.learn(dataset, labels, weight(dataset.schema)).classes
    }
    val counting = pass(dataset, classes, Frames.timeZone)
    val rows = Option.when(getAverageFolds)(counting.folded(dataset, folding(dataset.schema)))
    val (inputs, tally) = counting.run(dataset, rows)
    tally.requireRows()
    if (getAverageFolds) MeanPass.requireTwoFolds(tally.totals, columnOf(foldCol))
    new MeanEncoderModel(uid, state(inputs, tally.totals, tally.rows, classes))
      .justFittedOn(dataset)
  }
}

object MeanEncoder extends MLReadable[MeanEncoder] {
  override def read: MLReader[MeanEncoder] = new StageReader((uid, _) => new MeanEncoder(uid))
  override def load(path: String): MeanEncoder = super.load(path)
}
