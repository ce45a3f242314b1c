package sparkcat

import org.apache.spark.ml.feature.FeatureHasher
import org.apache.spark.ml.linalg.SparseVector
import org.apache.spark.ml.{Pipeline, PipelineModel}
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.lit

class HashingEncoderSuite extends StageSuite {
  def variants = Map("hashing" -> (() =>
    hasher("key", "x", "group").setCategoricalCols(Array("group")).setNumFeatures(16)))

  private def hasher(inputs: String*) =
    new HashingEncoder().setInputCols(inputs.toArray).setOutputCol("out")
  private def vectors(frame: DataFrame) =
    frame.select("out").collect().toSeq.map(_.getAs[SparseVector](0))

  test("known indices") {
    val known = Seq[(String, Any, Boolean, Int, Int)](
      ("double", 1.1, false, 214318, 24692),
      ("bool", true, false, 120275, 247670),
      ("number", 2, true, 62393, 138662),
      ("double", 1.1, true, 7850, 59255),
      ("str", "é😀", false, 25117, 251469)
    )
    for (
      (name, value, listed, alink, inSpark) <- known;
      (hashing, index) <- Seq("alink" -> alink, "spark" -> inSpark)
    ) {
      val stage =
        hasher(name).setHashing(hashing).setCategoricalCols(Array(name).filter(_ => listed))
      vectors(
        stage.transform(spark.range(1).select(lit(value).as(name)))).head.indices shouldBe Array(
        index)
    }
    val minimum = frame("c string", "0009\u673f\u6bc3")
    vectors(
      hasher("c")
        .setHashing("alink")
        .setNumFeatures(10)
        .transform(minimum)).head.indices shouldBe Array(2)
  }

  test("it equals FeatureHasher bit for bit") {
    val columns = Seq(
      "n % 2 = 0",
      "cast(n % 99 as byte)",
      "cast(n as short)",
      "cast(n as int)",
      "n * 99999999999999",
      "cast(n / 7 as float)",
      "n / 7e9d",
      "sqrt(abs(n))",
      "cast(n / 7 as decimal(9, 3))",
      "cast(n / 1e9BD as decimal(30, 12))",
      "concat(repeat('x', cast(abs(n) % 20 as int)), n)",
      "concat('é😀', n)",
      "cast(unhex(hex(abs(n))) as string)"
    )
    val rows = parquet(
      spark
        .range(0, 1500, 1, 2)
        .selectExpr("cast(randn(1) * 200 as long) as n")
        .selectExpr((0 until 3).flatMap(copy =>
          columns.zipWithIndex.map { case (value, i) =>
            s"if(rand(${copy * 50 + i}) < 0.2, null, $value) as `ç${copy}_$i`"
          }): _*))
    for (
      size <- Seq(1, 7, 1 << 18); inputs <- Seq(rows.columns, rows.columns.take(13));
      listed <- Seq(0, 10)
    ) {
      val theirs = new FeatureHasher()
        .setInputCols(inputs)
        .setOutputCol("out")
        .setNumFeatures(size)
        .setCategoricalCols(inputs.take(listed))
      val ours =
        hasher(inputs.toSeq: _*).setNumFeatures(size).setCategoricalCols(inputs.take(listed))
      vectors(ours.transform(rows)).map(_.toString) shouldBe vectors(theirs.transform(rows))
        .map(_.toString)
    }
  }

  test("an Avazu row through a saved pipeline gives Alink's vector") {
    val numeric = Seq(
      ("C14", 15708, 18142.652549131373, 3315.6115741652725, 26798, -0.734299689415312),
      ("C15", 320, 319.07576768941925, 20.281383913437733, 25083, 0.04557047559108551),
      ("C16", 50, 56.658306645766615, 36.36896282478844, 4995, -0.18307661612028242),
      ("C17", 1722, 2024.814759536899, 412.51242496870356, 25721, -0.7340742756048447),
      ("C18", 0, 1.035992589981475, 1.259797591740416, 725, -0.8223484445229384),
      ("C19", 35, 194.1033827584569, 271.6366927754722, 25435, -0.5857212482334542),
      ("C20", -1, 41664.098582746454, 49341.56204742555, 3044, -0.8444219609970856),
      ("C21", 79, 76.47514618786548, 41.974829196745965, 8049, 0.060151616110215377)
    )
    val categories = Seq[(String, Any)](
      "C1" -> "1005",
      "banner_pos" -> 0,
      "site_category" -> "28905ebd",
      "app_domain" -> "7801e8d9",
      "app_category" -> "07d7df22",
      "device_type" -> "1",
      "device_conn_type" -> "0",
      "site_id" -> "1fbe01fe",
      "site_domain" -> "f3845767",
      "device_id" -> "a99f214a",
      "device_model" -> "c6263d8a"
    ).map { case (name, value) => lit(value).as(name) }
    val ones = Seq(1000, 8517, 10962, 17954, 18556, 21430, 23250, 24010, 24390, 26169, 29671)
    val steps = spark.range(-1, 2)
    val train =
      steps.select(categories ++ numeric.map(n => (steps("id") * n._4 + n._3).as(n._1)): _*)
    val row = spark.range(1).select(categories ++ numeric.map(n => lit(n._2).as(n._1)): _*)
    val names = numeric.map(_._1).toArray
    val pipeline = new Pipeline().setStages(
      Array(
        new ColumnScaler().setInputCols(names).setOutputCols(names),
        hasher(train.columns.toSeq: _*)
          .setCategoricalCols(Array("banner_pos"))
          .setHashing("alink")
          .setNumFeatures(30000)
      ))
    val vector = vectors(reloaded(pipeline.fit(train), PipelineModel).transform(row)).head
    val expected = (ones.map(_ -> 1.0) ++ numeric.map(n => n._5 -> n._6)).sortBy(_._1)
    vector.indices shouldBe expected.map(_._1)
    assertNear(vector.values.toSeq, expected.map(_._2), 1e-12)
  }

  test("an unsupported type, or a listed column that is no input, is refused") {
    assertFails("'d'", "date")(hasher("d").transform(frame("d date")))
    assertFails("categoricalCols", "'x'")(
      hasher("key").setCategoricalCols(Array("x")).transform(data))
  }

  test("NaN adds nothing unless it is a category, and infinity is refused") {
    val rows = frame("x double", Double.NaN)
    vectors(hasher("x").transform(rows)).head.indices shouldBe empty
    val theirs = new FeatureHasher().setInputCols("x").setCategoricalCols(Array("x"))
    vectors(hasher("x").setCategoricalCols(Array("x")).transform(rows)) shouldBe
      vectors(theirs.setOutputCol("out").transform(rows))
    assertFails("'x'", "-Infinity", "clip")(
      vectors(hasher("x").transform(frame("x float", Float.NegativeInfinity))))
  }

  test("scoring leaves the types of training") {
    val encoder = new HashingEncoder().setInputCols(Array("n")).setOutputCol("out")
    def as(kind: String) = spark.range(4).selectExpr(s"$kind(id) as n")
    val pipeline = new Pipeline().setStages(Array(encoder))
    pipeline.fit(as("int")).transform(as("double"))
    encoder.getInputTypes should include("integer")
    pipeline.fit(as("double"))
    encoder.getInputTypes should include("double")
  }
}
