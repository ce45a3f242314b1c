package sparkcat

import java.util.concurrent.Semaphore
import java.util.concurrent.atomic.AtomicLong

import scala.util.{Random, Try}

import org.apache.spark.ml.Estimator
import org.apache.spark.scheduler.{SparkListener, SparkListenerJobEnd, SparkListenerTaskEnd}
import org.apache.spark.sql.Row
import org.apache.spark.sql.functions.col
import org.scalatest.concurrent.Eventually.{eventually, timeout}
import org.scalatest.time.{Seconds, Span}

import sparkcat.bytes.Memory
import sparkcat.scan.DictionaryCodes
import sparkcat.shim.Spark

class LimitsSuite extends SparkSuite {
  private def encoder =
    new FrequencyEncoder().setInputCol("k").setOutputCol("out").setHandleInvalid("keep")
  private lazy val train = frame("k string", "a", "a", "a", "b", "b", "c", "d", null)

  test("minCount drops rare categories, and totals still cover all rows") {
    val model = encoder.setMinCount(2).fit(train)
    values(model.transform(frame("k string", "a", "b", "c", null, "z"))) shouldBe Seq(
      3.0 / 8,
      2.0 / 8,
      0,
      0,
      0)
    val empty = reloaded(encoder.setMinCount(9).fit(train), FrequencyEncoderModel)
    values(empty.transform(train)) shouldBe Seq.fill(8)(0)
    assertFails("minCount", "'keep'")(encoder.setMinCount(2).setHandleInvalid("error").fit(train))
  }

  test("maxCategories keeps the most frequent, ties by value, whatever the partitions") {
    encoder.setMaxCategories(4).fit(train).mapping("k").select("category").collect().toSet shouldBe
      Set("a", "b", null, "c").map(Row(_))
    for (partitions <- Seq(1, 5)) {
      val rows =
        spark.range(0, 5000, 1, partitions).selectExpr("if(id < 20, 9000 + id % 2, -id) as k")
      values(encoder.setMaxCategories(5).fit(rows).mapping("k"), "category").sorted shouldBe Seq(
        -4999, -4998, -4997, 9000, 9001)
    }
  }

  test("maxCategories agrees with sorting, even if the most frequent keys share a shard") {
    val (lopsided, others) = (0L until 4000).partition(Memory.mix(_) < 0)
    val random = new Random(1)
    val mixed = Seq.fill(9000)(math.pow(4000, random.nextDouble()).toLong)
    for (keys <- Seq(lopsided ++ lopsided ++ others, mixed); most <- Seq(1, 700)) {
      val rows = frame("k long", keys: _*).repartition(2)
      val counts = keys.groupMapReduce(identity)(_ => 1)(_ + _).toSeq
      val expected = counts.sortBy { case (key, count) => (-count, key) }.take(most).map(_._1)
      val model = encoder.setMaxCategories(most).fit(rows)
      values(model.mapping("k"), "category").sorted shouldBe expected.sorted
    }
  }

  test("what maxCategories drops never reaches the driver") {
    val rows = spark.range(0, 20000, 1, 2).selectExpr("lpad(id, 200, 'x') as k")
    val returned = new AtomicLong
    val ended = new Semaphore(0)
    val listener = new SparkListener {
      override def onTaskEnd(task: SparkListenerTaskEnd): Unit =
        returned.addAndGet(task.taskMetrics.resultSize)
      override def onJobEnd(job: SparkListenerJobEnd): Unit = ended.release()
    }
    spark.sparkContext.addSparkListener(listener)
    // Two more jobs are those with which jobsOf counts.
    try ended.acquire(jobsOf(encoder.setMaxCategories(5000).fit(rows)) + 2)
    finally spark.sparkContext.removeSparkListener(listener)
    returned.get should (be > 5000L * 200 and be < 5000L * 300)
  }

  test("maxModelBytes refuses with the columns, their sizes and the remedies") {
    val rows = spark.range(20000).selectExpr("id as k", "id % 2 as label")
    assertFails("'k' has 20000 categories", "maxModelBytes", "minCount", "HashingEncoder")(
      encoder.setMaxModelBytes(100000).fit(rows))
    encoder
      .setMaxModelBytes(100000)
      .setMaxCategories(100)
      .fit(rows)
      .mapping("k")
      .count() shouldBe 100
    // Too large for the reducers' shares, so it is fetched once its size is known.
    values(encoder.setMaxModelBytes(800000).fit(rows).transform(rows)).distinct shouldBe Seq(
      1.0 / 20000)
    val model = new MeanEncoder().setInputCol("k").setMaxModelBytes(1500000).fit(rows)
    assertFails("with its folds", "'k'", "numFolds")(model.transformTraining(rows))
    model.setMaxModelBytes(9000000).transformTraining(rows).count() shouldBe 20000
  }

  test("a category takes at most its key and 48 bytes") {
    for (size <- Seq(65536, 65537)) {
      val model = encoder.fit(spark.range(size.toLong).selectExpr("lpad(id, 36, 'x') as k"))
      model.estimatedSize should be <= size * (36L + 48)
    }
  }

  test("300 columns take the jobs of one, and stay in generated code") {
    val names = (1 to 300).map("c" + _)
    val wide =
      parquet(frame("k string", "a", "a", "b").coalesce(1).select(names.map(col("k").as(_)): _*))
    val all =
      new FrequencyEncoder().setInputCols(names.toArray).setOutputCol("out").setNormalize(false)
    jobsOf(encoder.setInputCol("c1").fit(wide)) shouldBe 1
    val dictionaries = DictionaryCodes.adopted.sum
    jobsOf(all.fit(wide)) shouldBe 1
    DictionaryCodes.adopted.sum - dictionaries shouldBe 300
    val model = all.fit(wide)
    val fitted = DictionaryCodes.adopted.sum
    values(model.transform(wide)) shouldBe Seq(2, 2, 1).flatMap(Seq.fill(300)(_))
    DictionaryCodes.adopted.sum - fitted shouldBe 300
    values(
      model.clear(model.outputCol).setOutputCols(names.map("o" + _).toArray).transform(wide),
      "oc300") shouldBe Seq(2, 2, 1)
  }

  test(
    "transform starts no job, shares one broadcast, and its plan does not grow with the categories") {
    def plan(size: Long) = {
      val rows = spark.range(size).toDF("k")
      val model = encoder.fit(rows)
      jobsOf(model.transform(rows)) shouldBe 0
      model
        .transform(rows)
        .sameSemantics(
          model.copy(org.apache.spark.ml.param.ParamMap.empty).transform(rows)) shouldBe true
      val bytes = new java.io.ByteArrayOutputStream
      new java.io.ObjectOutputStream(bytes)
        .writeObject(model.transform(rows).queryExecution.analyzed.expressions.last)
      bytes.size
    }
    plan(100000) shouldBe plan(10) +- 100
  }

  test("a Spark or Java that this jar cannot serve gets a plain message, and a newer Spark none") {
    val (own, others) = Seq("3.5.0", "3.5.2-amzn-1", "4.0.0", "4.1.0-preview1", "10.0.1")
      .partition(_.startsWith("3") == spark.version.startsWith("3"))
    own.foreach(Spark.requireSupported(_))
    for (version <- others)
      assertFails("Use the one for Spark", version)(Spark.requireSupported(version))
    assertFails("3.5 and later", "3.4.4")(Spark.requireSupported("3.4.4"))
    assertFails("Java 11 and later", "1.8")(Spark.requireSupported(java = "1.8"))
    Seq("3.5.10", "4.3.12", "4.4.0", "4.10.0", "5.0.0").filter(Spark.isTested) should have size 2
  }

  test("a cancelled fit stops its tasks at once") {
    val context = spark.sparkContext
    def running = context.statusTracker.getExecutorInfos.map(_.numRunningTasks).sum
    val rows = spark.range(0, 100000000000L, 1, 2).selectExpr("id % 10 as k")
    for (stage <- Seq[Estimator[_]](encoder, new ColumnScaler().setInputCol("k"))) {
      val fitting = new Thread(() => Try(stage.fit(rows)): Unit)
      fitting.start()
      eventually(timeout(Span(60, Seconds)))(running shouldBe 2)
      context.cancelAllJobs()
      fitting.join()
      // Left alone, they would take many minutes.
      eventually(timeout(Span(20, Seconds)))(running shouldBe 0)
    }
  }
}
