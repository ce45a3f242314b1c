package sparkcat

import org.apache.spark.ml.PipelineModel
import org.apache.spark.ml.evaluation.BinaryClassificationEvaluator
import org.apache.spark.ml.feature.StringIndexer
import org.apache.spark.ml.param.ParamMap
import org.apache.spark.ml.tuning.{CrossValidator, TrainValidationSplit}
import org.apache.spark.sql.functions.{col, max}

class OutOfFoldSuite extends FoldSuite {
  private lazy val small = frame(
    "k string, label int, fold int",
    ("a", 1, 0),
    ("a", 1, 1),
    ("a", 0, 0),
    ("b", 0, 1),
    ("b", 0, 0),
    ("c", 1, 1))

  test("given folds, each with its own prior") {
    assertNear(
      values(training(encoder.setSmoothing(1).setFoldCol("fold").setHandleInvalid("error"), small)),
      Seq(0.833333, 0.444444, 0.833333, 0.166667, 0.333333, 0.333333)
    )
    val rows = frame(
      "k string, label int, fold long",
      ("a", 1, 0L),
      ("b", 0, -2L),
      ("c", 0, 1L),
      ("d", 0, -1L))
    values(training(encoder.setSmoothing(1).setFoldCol("fold").setNumFolds(2), rows)) shouldBe Seq(
      0,
      0,
      0.5,
      0.5)
  }

  test(
    "each fold's values are those of a fit on the others: estimate, weights and minCount included") {
    val rows = spark
      .range(0, 900, 1, 2)
      .selectExpr(
        "id",
        "cast(pow(90, rand(1)) as int) as k",
        "id % 3 as fold",
        "rand(2) * 3 as w",
        "rand(3) as r")
      .selectExpr("*", "k % 4 as top", "cast(r * 3 + k % 3 as int) as label")
      .cache()
    for (kind <- Seq("continuous", "multiclass")) {
      val base = encoder
        .setTargetType(kind)
        .setWeightCol("w")
        .setMinCount(3)
        .setFoldCol("fold")
        .setNumFolds(3)
        .setHierarchy(Map("k" -> Seq("top")))
      val refits =
        (0 until 3).map(fold => base.fit(rows.where(col("fold") =!= fold)).transform(rows))
      val outOfFold = training(base, rows)
      for (fold <- 0 until 3)
        assertNear(
          values(outOfFold.where(col("fold") === fold)),
          values(refits(fold).where(col("fold") === fold)),
          1e-9)
      if (kind == "continuous")
        assertNear(
          values(base.setAverageFolds(true).fit(rows).transform(rows)),
          refits.map(values(_)).transpose.map(_.sum / 3),
          1e-9)
    }
    rows.unpersist()
  }

  test("a key in one fold only gets the prior, with weights that do not cancel") {
    val rows = frame(
      "k string, label int, fold int, w double",
      ("a", 1, 0, 0.1),
      ("a", 1, 0, 0.2),
      ("b", 0, 1, 1e17),
      ("b", 1, 0, 0.7))
    values(
      training(encoder.setSmoothing(0).setFoldCol("fold").setWeightCol("w"), rows)) shouldBe Seq(
      0,
      0,
      1,
      0)
  }

  test("rows with equal values of any foldCol stay together") {
    val rows = spark
      .range(2000)
      .selectExpr("id % 500 as k", "concat('user', id % 500) as user", "id % 2 as label")
    assertUnleaked(training(encoder.setSmoothing(0).setFoldCol("user"), rows))
  }

  test("whole fold numbers of any type are taken as given") {
    val rows = ids(200).selectExpr("k % 7 as k", "label", "k % 5 as fold")
    val expected = values(training(encoder.setFoldCol("fold"), rows))
    for (kind <- Seq("double", "decimal(5, 1)", "decimal(30, 2)"))
      values(
        training(
          encoder.setFoldCol("fold"),
          rows.withColumn("fold", col("fold").cast(kind)))) shouldBe expected
  }

  test("rows that depend on the clock or on the columns read do not go by position") {
    val path = newPath()
    ids(100).selectExpr("*", "if(k = 3, 'oops', '1') as x").write.csv(path)
    val reader = spark.read.schema("k long, label double, x int, _corrupt_record string")
    assertFails("99 rows", "save it before fit")(
      training(encoder, reader.csv(path).where("_corrupt_record is null")))
    val recent = training(
      encoder,
      ids(100).where("k < unix_micros(current_timestamp())").selectExpr("*", "now() as at"))
    recent.select("at").head() shouldBe recent.select("at").head()
  }

  test("another frame, or a single fold, is refused") {
    val model = encoder.fit(small)
    assertFails("5 rows", "had 6")(model.transformTraining(small.limit(5)))
    assertFails("other label or weight totals")(
      model.transformTraining(small.withColumn("label", col("fold") * 0)))
    assertFails("two folds", "'one'")(
      training(encoder.setFoldCol("one"), small.withColumn("one", col("fold") * 0)))
    assertFails("averageFolds")(encoder.setNumFolds(1).setAverageFolds(true).fit(small))
    values(training(encoder.setNumFolds(1), small)) shouldBe values(model.transform(small))
    values(training(encoder, small.limit(2))) should have size 2
  }

  test("a unique id teaches a pipeline nothing") {
    val rows = ids(50000)
    for (
      shaped <- Seq(
        parquet(rows),
        rows.repartition(5),
        rows.groupBy("k").agg(max("label").as("label")))
    )
      trainingAuc(pipeline(features(), tree), shaped) should be < 0.55
    trainingAuc(pipeline(features().setNumFolds(1), tree), rows) should be > 0.99
  }

  test("nor a nested one, nor one with two encoders") {
    val rows = ids(50000)
    val indexer = new StringIndexer().setInputCol("k").setOutputCol("index")
    trainingAuc(pipeline(pipeline(indexer, features("index")), tree), rows) should be < 0.55
    trainingAuc(pipeline(pipeline(pipeline(encoder, features())), tree), rows) should be < 0.55
  }

  test("nor do rare positives in many partitions") {
    val rows = ids(200000, 200, 0.001)
    trainingAuc(pipeline(features(), tree), rows) should be < 0.6
    val priors = training(encoder, rows).selectExpr("label", "-out as prediction")
    auc.evaluate(priors) should be < 0.6
  }

  test("nor the models of a tuner, which validate on full-data values") {
    val rows = ids(3000)
    val grid = Array(ParamMap.empty, ParamMap.empty)
    val tuned = new CrossValidator()
      .setEstimator(pipeline(features(), tree))
      .setEstimatorParamMaps(grid)
      .setEvaluator(auc)
      .setNumFolds(2)
      .setParallelism(2)
      .setCollectSubModels(true)
      .fit(rows)
    for (model <- tuned.subModels.flatten :+ tuned.bestModel)
      leaked(model.asInstanceOf[PipelineModel], rows) shouldBe false
    val halves = rows.selectExpr("k % 7 as k", "label", "int(k % 2) as half")
    val predicting = encoder.setOutputCol("prediction")
    val expected = (0 to 1).map { half =>
      val model = predicting.fit(halves.where(col("half") =!= half))
      auc.evaluate(model.transform(halves.where(col("half") === half)))
    }
    new CrossValidator()
      .setEstimator(pipeline(predicting))
      .setEstimatorParamMaps(grid.take(1))
      .setEvaluator(auc)
      .setNumFolds(2)
      .setFoldCol("half")
      .fit(halves)
      .avgMetrics
      .head shouldBe expected.sum / 2 +- 1e-12
    val inner = new TrainValidationSplit()
      .setEstimator(pipeline(features(), tree.setPredictionCol("inner")))
      .setEstimatorParamMaps(grid.take(1))
      .setEvaluator(new BinaryClassificationEvaluator().setRawPredictionCol("inner"))
    leaked(pipeline(inner, tree).fit(rows), rows) shouldBe false
  }

  test("a fitted model in another pipeline gives full-data values, and so does any transform") {
    val rows = ids(3000)
    val alone = features().fit(rows)
    for (
      reused <- Seq(
        alone,
        pipeline(features()).fit(rows),
        pipeline(features()).fit(rows).stages.head)
    )
      leaked(pipeline(reused, tree).fit(rows), rows) shouldBe true
    values(pipeline(features()).fit(rows).transform(rows), "features") shouldBe values(
      alone.transform(rows),
      "features")
  }

  test("transform of the training frame warns once") {
    val model = encoder.fit(small)
    logOf(model.transform(small.limit(1))) shouldBe empty
    logOf(model.transform(small)) should include("transformTraining")
    logOf(model.transform(small)) shouldBe empty
    val prepared =
      pipeline(new StringIndexer().setInputCol("k").setOutputCol("i"), encoder).fit(small)
    logOf(prepared.transform(small)) should include("transformTraining")
  }

  test("transformTraining goes through a saved pipeline, and keeps the frame's columns usable") {
    for (rows <- Seq(parquet(ids(500)), ids(500).repartition(2))) {
      val model = pipeline(pipeline(encoder)).fit(rows)
      val out = sparkcat.transformTraining(reloaded(model, PipelineModel), rows)
      out.schema shouldBe model.transform(rows).schema
      byKey(out.select(rows("k"), col("out"))) shouldBe byKey(training(encoder, rows))
      out.join(rows, "k").count() shouldBe 500
    }
  }

  test("equal rows are spread over the folds, whatever their period") {
    for (period <- Seq(5, 20); shuffled <- Seq(false, true)) {
      val rows = spark
        .range(0, 100000, 1, 2)
        .selectExpr(s"id % $period as k", s"id div $period % 20 < id % $period as label")
      val out = training(encoder, if (shuffled) rows.repartition(3) else rows)
      out.selectExpr("max(abs(out - k / 20))").head().getDouble(0) should be < 0.05
    }
  }

  test("folds are stratified, and follow the seed") {
    val rows = ids(5000, 1, 0.02)
    for (shaped <- Seq(rows, rows.repartition(1))) {
      val priors = values(training(encoder, shaped))
      priors.max - priors.min should be <= 1.1 / 4000
    }
    def drawn(seed: Long) = {
      val many = ids(20000).selectExpr("k", "k as id", "sqrt(k) as label")
      values(training(encoder.setTargetType("continuous").setSeed(seed), many))
    }
    // Each fold has a prior of its own, and two seeds pair them at random.
    all(drawn(1).zip(drawn(2)).groupBy(identity).values.map(_.size)) shouldBe 20000 / 25 +- 150
    val keyed = ids(500).withColumn("k", col("k") % 7)
    values(training(encoder, keyed)) shouldBe values(training(encoder, keyed))
    values(training(encoder.setSeed(1), keyed)) should not be values(training(encoder, keyed))
  }

  test("folds of rare positives in many partitions have equal priors") {
    val rows = parquet(ids(100000, 4, 0.001)).repartition(250)
    for (seed <- 1 to 3) {
      val out = training(encoder.setSeed(seed.toLong), rows)
      auc.evaluate(out.selectExpr("label", "out as prediction").coalesce(2)) shouldBe 0.5 +- 0.03
    }
  }

  test("a foldCol whose numbers would leave folds empty fills them, and keeps its groups") {
    val rows = ids(5000).selectExpr("k", "k * k as label", "k % 273 * 86400 as day")
    val out = training(encoder.setTargetType("continuous").setFoldCol("day"), rows)
    val sizes = values(out).groupBy(identity).values.map(_.size)
    sizes should have size 5
    all(sizes) shouldBe 1000 +- 50
    out.select("day", "out").distinct().count() shouldBe 273
  }

  test("the label is refused as an input, an ancestor or the fold") {
    val stages = Seq(
      encoder.setInputCol("label"),
      encoder.setInputCol("(k, LABEL)"),
      encoder.setHierarchy(Map("k" -> Seq("label"))),
      encoder.setFoldCol("label"))
    for (stage <- stages)
      assertFails("holds labelCol 'label'", "Leave the label out")(stage.fit(small))
  }
}
