package sparkcat

import java.util.concurrent.atomic.AtomicLong

import org.apache.spark.ml.feature.StringIndexer
import org.apache.spark.ml.param.ParamMap
import org.apache.spark.ml.tuning.TrainValidationSplit
import org.apache.spark.ml.{Estimator, PipelineStage}
import org.apache.spark.sql.functions.{broadcast, col, udf}
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.{DataFrame, Dataset}
import org.scalatest.concurrent.Eventually.{eventually, timeout}
import org.scalatest.time.SpanSugar._

/** What out-of-fold values cost: passes, and stored rows. */
class TrainingRowsSuite extends FoldSuite {
  private lazy val rows = parquet(
    ids(10000).selectExpr("k as id", "k % 50 as k", "k % 7 as shop", "label"))
  private lazy val shops = spark.range(7).selectExpr("id as shop", "id % 2 as region")
  private def joined = rows.join(shops.hint("merge"), "shop")
  private def anonymous = joined.select("k", "label")

  private def copiesFor(frame: DataFrame, stages: PipelineStage*): Int = {
    loseAllBlocks()
    var copies = -1
    pipeline(stages :+ new Probe(_ => copies = storedCopies.size): _*).fit(frame)
    copies
  }

  private def assertFreed() = eventually(timeout(20.seconds))(storedCopies shouldBe empty)

  test("rows are stored only when they must be") {
    rows.createOrReplaceTempView("visits")
    val repeating = Seq(
      rows,
      rows.select("k", "label").sample(0.5),
      joined,
      rows.join(broadcast(shops), "shop"),
      rows.union(rows).orderBy("shop").distinct(),
      rows.groupBy("id", "k").max("label").toDF("id", "k", "label"),
      joined.selectExpr(
        "*",
        "rand() as noise",
        "now() as at",
        "rank() over (partition by k order by shop) as rank"),
      spark.sql("with kept as (select * from visits where shop > 0) select * from kept"),
      anonymous.cache()
    )
    for (frame <- repeating) withClue(frame)(copiesFor(frame, encoder) shouldBe 0)
    spark.catalog.clearCache()
    val indexer = new StringIndexer().setInputCol("k").setOutputCol("index")
    copiesFor(joined, indexer, encoder.setInputCol("index")) shouldBe 0
    copiesFor(anonymous, encoder.setFoldCol("k")) shouldBe 0
    for (frame <- Seq(anonymous, joined.sample(0.5))) copiesFor(frame, encoder) shouldBe 1
  }

  test("all encoders of a Pipeline share one copy, and each is out of fold") {
    val unique = joined.selectExpr("id as k", "label")
    for ((frame, copies) <- Seq(unique -> 1, unique.sample(0.9) -> 1, parquet(unique) -> 0)) {
      val stages = Seq.tabulate(4)(i => encoder.setSmoothing(0).setOutputCol(s"out$i"))
      val check = new Probe(out =>
        stages.foreach(stage => all(values(out, stage.getOutputCol)) shouldBe 0.5 +- 0.1))
      copiesFor(frame, stages :+ check: _*) shouldBe copies
    }
  }

  test("the copy goes when fit ends, however it ends") {
    loseAllBlocks()
    encoder.setAverageFolds(true).fit(anonymous)
    storedCopies shouldBe empty
    val model = pipeline(features(), tree).fit(anonymous)
    assertFreed()
    assertFails("gave up")(pipeline(encoder, new Probe(_ => sys.error("gave up"))).fit(anonymous))
    assertFreed()
    assertFails("had 10000")(sparkcat.transformTraining(model, anonymous.limit(5)))
    storedCopies shouldBe empty
    for (_ <- 1 to 3)
      pipeline(encoder, new Probe(_ => storedCopies should have size 1)).fit(anonymous)
  }

  test("a Pipeline counts once, and gets the model and the values that separate calls give") {
    for (
      stage <- Seq(
        encoder,
        encoder.setTargetType("multiclass").setHierarchy(Map("k" -> Seq("shop"))),
        encoder.setFoldCol("id"))
    ) {
      var seen = Seq.empty[Double]
      val model = pipeline(stage, new Probe(frame => seen = values(frame))).fit(rows)
      val alone = stage.fit(rows)
      values(model.transform(rows)) shouldBe values(alone.transform(rows))
      seen shouldBe values(alone.transformTraining(rows))
    }
    jobsOf(pipeline(encoder.setFoldCol("id"), new Probe(_ => ())).fit(rows)) shouldBe 1
  }

  test("a tuner that is a later stage does not free it") {
    loseAllBlocks()
    val tuner = new TrainValidationSplit()
      .setEstimator(pipeline(encoder.setOutputCol("prediction")))
      .setEstimatorParamMaps(Array(ParamMap.empty))
      .setEvaluator(auc)
    copiesFor(anonymous, encoder, tuner) shouldBe 1
  }

  test("a frame that is no longer cached is stored") {
    val coin = udf(() => math.random() < 0.5)
    val cached = rows.where(coin()).cache()
    copiesFor(cached, encoder) shouldBe 0
    cached.unpersist(blocking = true)
    copiesFor(cached, encoder) shouldBe 1
  }

  test("a stage of the user's own that fits on other columns gets the values of its frame") {
    val narrowing = new Estimator[MeanEncoderModel] {
      override val uid: String = "narrowing"
      override def fit(frame: Dataset[_]) = encoder.fit(frame.select("k", "label"))
      override def transformSchema(schema: StructType) = schema
      override def copy(extra: ParamMap): Estimator[MeanEncoderModel] = this
    }
    pipeline(narrowing, new Probe(_.drop("out").collect() shouldBe rows.collect())).fit(rows)
  }

  test("a frame that must be stored is computed once") {
    val counted = udf { (k: Long) =>
      TrainingRowsSuite.reads.incrementAndGet()
      k
    }
    pipeline(encoder, features(), tree).fit(rows.withColumn("k", counted(col("k"))))
    TrainingRowsSuite.reads.get shouldBe 10000
  }

  test("a Pipeline that ends with the encoder needs no room for folds, nor two of them") {
    val tight = encoder.setInputCol("id").setMaxModelBytes(600000)
    pipeline(tight).fit(rows).transform(rows).count() shouldBe 10000
    assertFails("with its folds")(pipeline(tight, new Probe(_ => ())).fit(rows))
    values(pipeline(encoder).fit(rows.limit(1)).transform(rows.limit(1))) should have size 1
  }
}

object TrainingRowsSuite {
  private val reads = new AtomicLong
}
