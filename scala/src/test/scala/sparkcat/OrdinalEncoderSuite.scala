package sparkcat

import java.sql.Date

import org.apache.spark.ml.feature.StringIndexer

class OrdinalEncoderSuite extends StageSuite {
  def variants = Map(
    "listed and learned" -> (() =>
      new OrdinalEncoder()
        .setInputCols(Array("group", "key"))
        .setOutputCols(Array("out", "out2"))
        .setCategories(Map("group" -> Seq(1, 0)))))

  private def encoder(input: String = "k") =
    new OrdinalEncoder().setInputCol(input).setOutputCol("out")
  private def listing(categories: Any*) = encoder().setCategories(Map("k" -> categories))
  private def keys(values: Any*) = frame("k string", values: _*)

  test("a list gives the codes, and fit then reads no data") {
    val degrees = keys("High School", "Bachelor", "Master", "PhD", "Bachelor")
    values(
      listing("High School", "Bachelor", "Master", "PhD")
        .fit(degrees)
        .transform(degrees)) shouldBe Seq(1, 2, 3, 4, 2)
    val sizes = listing("S", "M", "L", "XL")
    jobsOf(sizes.fit(data.withColumnRenamed("key", "k").repartition(3))) shouldBe 0
    val model = reloaded(sizes.fit(keys("S", "XL", "XXL")), OrdinalEncoderModel)
    values(model.transform(keys("M", "L", "S", "XL"))) shouldBe Seq(2, 3, 1, 4)
    assertFails("XXL", "handleInvalid")(model.transform(keys("XXL")).collect())
    values(
      model
        .setHandleInvalid("keep")
        .setStartIndex(0)
        .transform(keys("XXL", null, "L"))) shouldBe Seq(-1, -1, 2)
    assertFails("categories", "refit")(
      model.setCategories(Map("k" -> Seq("S"))).transform(keys("S")))
  }

  test("a list is read as the column's type") {
    def codes(schema: String, list: Seq[Any], rows: Any*) =
      values(listing(list: _*).fit(frame(schema)).transform(frame(schema, rows: _*)))
    codes("k double", Seq[Any](2, null, "0.1"), 0.1, Double.NaN, 2.0) shouldBe Seq(3, 2, 1)
    codes("k long", Seq[Any]((1L << 53) + 1, 1L << 53), 1L << 53) shouldBe Seq(2)
    codes(
      "k date",
      Seq[Any]("2020-02-01", Date.valueOf("2020-01-01")),
      Date.valueOf("2020-01-01")) shouldBe Seq(2)
    codes("k binary", Seq("b".getBytes, "a".getBytes), "a".getBytes) shouldBe Seq(2)
    codes("k boolean", Seq(true, false), false) shouldBe Seq(2)
    val pairs = frame("a int, b string", (1, "x"), (2, null))
    val listed = encoder("(a, b)").setCategories("""{"(a, b)": [[2, null], [1, "x"]]}""")
    values(listed.fit(pairs).transform(pairs)) shouldBe Seq(2, 1)
  }

  test("a bad list is refused") {
    assertFails("repeat", "'k'")(listing(1, "1.0").fit(frame("k int")))
    assertFails("1.5", "'k'", "int")(listing(1.5).fit(frame("k int")))
    for (
      (kind, value) <- Seq[(String, Any)](
        "byte" -> 300,
        "short" -> -32769,
        "int" -> (1L << 31),
        "float" -> 1e39,
        "decimal(2, 1)" -> 10)
    )
      assertFails("'k'", "not a value of type")(listing(value).fit(frame(s"k $kind")))
    listing(-128, 127).fit(frame("k byte")).mapping("k").count() shouldBe 2
    assertFails("at least one")(listing().fit(keys()))
    assertFails("minCount", "every input has a list")(
      listing("a").setHandleInvalid("keep").setMinCount(2).fit(keys()))
  }

  test("the order by value is Spark's, null first") {
    val rows =
      data.selectExpr("key", "x - 4 as x", "cast(x - 4 as decimal(30, 1)) as d", "group - 1 as g")
    for (input <- Seq("key", "x", "d", "(g, key)", "(key, d, x)")) {
      val sorted = rows.selectExpr(
        "*",
        s"dense_rank() over (order by ${input.filterNot("()".contains(_))}) as rank")
      encoder(input).fit(rows).transform(sorted).where("out = rank").count() shouldBe 300
    }
  }

  test("the order by frequency is StringIndexer's") {
    val rows =
      spark.range(0, 3000, 1, 3).selectExpr("concat('é', cast(pow(900, rand(1)) as int)) as k")
    values(encoder().setOrder("frequency").setStartIndex(0).fit(rows).transform(rows)) shouldBe
      values(new StringIndexer().setInputCol("k").setOutputCol("out").fit(rows).transform(rows))
  }
}
