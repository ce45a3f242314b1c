package sparkcat

import java.net.URI
import java.nio.file.{Files, Paths}

import scala.jdk.CollectionConverters._
import scala.util.Random

import org.apache.hadoop.fs.{FSDataInputStream, Path, RawLocalFileSystem}
import org.apache.spark.TaskContext
import org.apache.spark.sql.functions.{col, udf}
import org.apache.spark.sql.{DataFrame, Encoders}

/** Whatever changes between counting and lookup, a row never gets its own label. */
class ShiftingRowsSuite extends FoldSuite {
  private def exact = encoder.setSmoothing(0)

  private def trainedOn(stage: MeanEncoder, rows: DataFrame): Seq[Double] = {
    var seen = Seq.empty[Double]
    pipeline(stage, new Probe(frame => seen = values(frame))).fit(rows)
    seen
  }

  /** A CSV file that looks fixed, but whose columns `moved` are shuffled together on each read. */
  private def shifting(moved: String, read: String*): DataFrame = {
    val file = Paths.get(s"${newPath()}-$moved.csv")
    val random = new Random(1)
    Files.write(
      file,
      Seq.tabulate(3000)(i => f"$i%04d,${random.nextInt(2)},$i%04d,${i % 5}").asJava)
    spark.sparkContext.hadoopConfiguration.set("fs.shifting.impl", classOf[ShiftingFiles].getName)
    spark.read
      .schema("k long, label double, id long, fold int")
      .csv(s"shifting://$file")
      .select(read.map(col): _*)
  }

  test(
    "rows that come in a new order on each read keep their folds, if a column tells them apart") {
    all(trainedOn(exact, shifting("0123", "k", "label", "id"))) shouldBe 0.5 +- 0.1
    all(
      trainedOn(
        exact.setFoldCol("fold"),
        shifting("0123", "k", "label", "fold"))) shouldBe 0.5 +- 0.1
  }

  test("a source that was trusted and changes on each read fails, and names the remedy") {
    val cases = Seq(
      exact -> shifting("0123", "k", "label"),
      exact -> shifting("0", "k", "label"),
      exact -> shifting("2", "k", "label", "id"),
      exact.setFoldCol("fold") -> shifting("3", "k", "label", "fold")
    )
    for ((stage, rows) <- cases)
      assertFails("came back different", "Save or checkpoint")(trainedOn(stage, rows))
  }

  test("a shift is noticed where only a sample of the rows is remembered") {
    val source = ids(600000, 3)
    val reordered = source
      .mapPartitions(rows =>
        rows.grouped(50000).flatMap(g => Random.shuffle(g.take(400)) ++ g.drop(400)))(
        Encoders.row(source.schema))
      .cache()
    val out = training(exact, reordered)
    r2(out) should be < 0.01
    loseAllBlocks()
    assertFails("came back different")(r2(out))
    reordered.unpersist()
  }

  test("a Pipeline fits on a frame that differs each time it is run") {
    val rows = parquet(ids(4000).selectExpr("*", "k % 1500 as user", "k * 7 as id")).repartition(4)
    val draw = udf(() => Random.nextDouble())
    rows.createOrReplaceTempView("differing")
    val frames = Seq(
      rows.sample(0.5, seed = 1),
      rows.sample(0.5),
      spark.sql("select * from differing tablesample (50 percent)"),
      rows.stat.sampleBy("label", Map(0.0 -> 0.5, 1.0 -> 0.5), 1),
      rows.limit(2000),
      rows.dropDuplicates("user"),
      rows.where(draw() < 0.5),
      rows.withColumn("label", draw() < 0.5),
      rows.withColumn("id", draw())
    )
    for (frame <- frames; stage <- Seq(exact, exact.setFoldCol("id"))) {
      val seen = trainedOn(stage, frame)
      seen.size should be > 1400
      all(seen) shouldBe 0.5 +- 0.1
    }
    val nested = pipeline(
      pipeline(exact, exact.setOutputCol("second"), new Probe(assertUnleaked)),
      new Probe(assertUnleaked))
    nested.fit(rows.where(draw() < 0.5))
  }

  test("a foldCol from a window with ties") {
    val rows = parquet(ids(2000).selectExpr("*", "k % 7 as day", "hash(k) as other"))
      .repartition(4)
      .selectExpr("*", "row_number() over (order by day) % 5 as fold")
    assertUnleaked(training(exact.setFoldCol("fold"), rows))
    trainingAuc(pipeline(features().setFoldCol("fold"), tree), rows) should be < 0.6
  }

  test("a file that goes missing, under ignoreMissingFiles") {
    withConf("spark.sql.files.ignoreMissingFiles" -> "true") {
      val rows = parquet(ids(20000, 8))
      val out = training(exact, rows)
      val before = byKey(out)
      Files.delete(Paths.get(new URI(rows.inputFiles.head)))
      byKey(out) shouldBe before
      assertUnleaked(out)
    }
  }

  test("a catalog table that is written during fit") {
    for (partitioned <- Seq(false, true)) {
      val rows = ids(3000).selectExpr("*", "k % 3 as part")
      (if (partitioned) rows.write.partitionBy("part") else rows.write).saveAsTable("live")
      val appending = new Probe(frame => {
        ids(500).selectExpr("k + 3000", "label", "k % 4").write.insertInto("live")
        storedCopies shouldBe empty
        values(frame) should have size 2000
        assertUnleaked(frame)
      })
      loseAllBlocks()
      pipeline(exact, appending).fit(spark.table("live").where("part < 2"))
      spark.table("live").count() shouldBe 3500
      spark.sql("drop table live")
    }
  }

  test("a catalog table gives the rows that it gives to any query") {
    val path = newPath()
    ids(400, 4).selectExpr("*", "k % 3 as part").write.partitionBy("part").parquet(path)
    val tables = Seq(
      s"using parquet options (pathGlobFilter 'part-00000*') location '$path/part=1'",
      s"using parquet options (recursiveFileLookup true) location '$path'",
      s"(k long, label double, part long) using parquet partitioned by (part) location '$path'",
      "using parquet clustered by (k) into 3 buckets as select id as k, id % 2 as label from range(300)"
    )
    for (table <- tables) {
      spark.sql(s"create table listed $table")
      if (table.contains("partitioned")) spark.sql("alter table listed recover partitions")
      val rows = spark.table("listed")
      val twice = spark.sql(
        "with t as (select * from listed) select * from t where k % 3 = 1 union all select * from t where k % 3 = 2"
          .replace("k % 3", if (table.contains("partitioned")) "part" else "k % 3"))
      for (frame <- Seq(rows, twice, rows.where("k < 50").union(rows.where("k >= 70"))))
        withClue(table)(
          byKey(training(exact, frame)).keySet shouldBe values(frame, "k").map(_.toLong).toSet)
      spark.sql("drop table listed")
    }
  }

  test("a row keeps its fold when a later action splits the files otherwise") {
    val rows = parquet(ids(20000, 4))
    val out = training(encoder.setSmoothing(0), rows)
    val before = byKey(out)
    assertUnleaked(out)
    withConf("spark.sql.files.minPartitionNum" -> "7")(byKey(out.where("k >= 0"))) shouldBe before
    byKey(out.where("k % 3 = 0")) shouldBe before.filter(_._1 % 3 == 0)
  }

  test(
    "a row keeps its fold when rows come in a new order, a task fails, and stored blocks are lost") {
    val source = ids(4000)
    val unordered =
      source.mapPartitions(rows => Random.shuffle(rows.toSeq).iterator)(Encoders.row(source.schema))
    val out = training(encoder.setSmoothing(0), unordered)
    val before = byKey(out)
    assertUnleaked(out)
    loseAllBlocks()
    val flaky = udf { (k: Long) =>
      if (k % 2000 == 999 && TaskContext.get().attemptNumber() == 0)
        sys.error(s"failure ${SparkSuite.attempts.incrementAndGet()}")
      k
    }
    byKey(out.withColumn("k", flaky(col("k")))) shouldBe before
    val retried = source.withColumn("k", flaky(col("k")))
    byKey(training(encoder.setSmoothing(0), retried)) shouldBe byKey(
      training(
        encoder.setSmoothing(0),
        source.withColumn("k", udf((k: Long) => k).apply(col("k")))))
    SparkSuite.attempts.get should be >= 6
  }

  test("rows that come back different are an error, not a leak") {
    val noise = udf(() => Random.nextDouble()).asNondeterministic()
    val out = training(encoder, ids(100).withColumn("noise", noise()).where("noise >= 0"))
    values(out, "noise") shouldBe values(out, "noise")
    loseAllBlocks()
    assertFails("came back different")(values(out))
  }
}

/** Shuffles the columns that a file's name lists, whenever the file is opened. */
class ShiftingFiles extends RawLocalFileSystem {
  override def getUri: URI = URI.create("shifting:///")

  override def open(path: Path, bufferSize: Int): FSDataInputStream = {
    val file = pathToFile(path).toPath
    val moved = path.getName.filter(_.isDigit).map(_.asDigit)
    val rows = Files.readAllLines(file).asScala.map(_.split(","))
    val mixed = rows.lazyZip(Random.shuffle(rows)).map { (own, other) =>
      own.indices.map(i => if (moved.contains(i)) other(i) else own(i)).mkString(",")
    }
    Files.write(file, mixed.asJava)
    super.open(path, bufferSize)
  }
}
