package sparkcat

import org.apache.spark.ml.evaluation.BinaryClassificationEvaluator
import org.apache.spark.ml.param.ParamMap
import org.apache.spark.ml.regression.DecisionTreeRegressor
import org.apache.spark.ml.util.Identifiable
import org.apache.spark.ml.{Estimator, Pipeline, PipelineModel, PipelineStage}
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.{DataFrame, Dataset}

/** What the suites of out-of-fold values share. */
abstract class FoldSuite extends SparkSuite {
  protected def encoder = new MeanEncoder().setInputCol("k").setOutputCol("out")
  protected def features(input: String = "k") =
    new MeanEncoder().setInputCols(Array(input)).setOutputCol("features")
  protected def pipeline(stages: PipelineStage*) = new Pipeline().setStages(stages.toArray)
  protected def tree = new DecisionTreeRegressor().setMaxDepth(3)
  protected val auc = new BinaryClassificationEvaluator().setRawPredictionCol("prediction")

  protected def ids(rows: Long, partitions: Int = 2, positives: Double = 0.5) =
    spark
      .range(0, rows, 1, partitions)
      .selectExpr(
        "id as k",
        s"cast(pmod(xxhash64(id), 100000) < ${positives * 1e5} as double) as label")

  /** Near 1 if the tree was shown the labels, as the full-data values of unique ids give them away. */
  protected def trainingAuc(stages: Pipeline, rows: DataFrame) =
    auc.evaluate(stages.fit(rows).transform(rows))

  /** A tree that was shown the labels has leaves near 0 and 1. */
  protected def leaked(model: PipelineModel, rows: DataFrame) =
    values(model.transform(rows), "prediction").max > 0.9

  protected def training(encoder: MeanEncoder, rows: DataFrame) =
    encoder.fit(rows).transformTraining(rows)

  protected def byKey(rows: DataFrame) =
    rows.select("k", "out").collect().map(row => row.getLong(0) -> row.getDouble(1)).toMap

  /** Where keys are unique, a row that saw its own label has a value of 0 or 1. */
  protected def assertUnleaked(out: DataFrame) = all(values(out)) shouldBe 0.5 +- 0.1

  protected def r2(out: DataFrame): Double = math.pow(out.stat.corr("out", "label"), 2)

  protected def loseAllBlocks(): Unit =
    spark.sparkContext.getPersistentRDDs.values.foreach(_.unpersist(blocking = true))

  protected def storedCopies: Set[Int] = spark.sparkContext.getPersistentRDDs
    .filter(_._2.name == "sparkcat training rows")
    .keySet
    .toSet
}

/** An estimator that only looks at the frame that a Pipeline would train it on. */
final class Probe(look: DataFrame => Any) extends Estimator[PipelineModel] {
  override val uid: String = Identifiable.randomUID("Probe")
  override def transformSchema(schema: StructType): StructType = schema
  override def copy(extra: ParamMap): Probe = this

  override def fit(dataset: Dataset[_]): PipelineModel = {
    look(dataset.toDF())
    new Pipeline().setStages(Array.empty[PipelineStage]).fit(dataset)
  }
}
