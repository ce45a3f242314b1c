package sparkcat

import org.apache.spark.ml.Pipeline
import org.apache.spark.ml.feature.{MinMaxScaler, StandardScaler, VectorAssembler}
import org.apache.spark.sql.functions.col
import org.apache.spark.sql.{DataFrame, Row}

class ColumnScalerSuite extends StageSuite {
  def variants = Map(
    "pairs" -> (() =>
      new ColumnScaler().setInputCols(Array("x", "id")).setOutputCols(Array("out", "out2"))),
    "vector" -> (() =>
      new ColumnScaler().setInputCols(Array("x", "group")).setOutputCol("out").setMethod("minmax"))
  )

  private def scaler = new ColumnScaler().setInputCol("x").setOutputCol("out")
  private def numbers(values: Any*) = frame("x double", values: _*)

  test("large values keep their precision") {
    val rows = numbers(1e9 + 1, 1e9 + 2, 1e9 + 3)
    values(scaler.fit(rows).transform(rows)) shouldBe Seq(-1, 0, 1)
  }

  test("no spread gives 0, and null and NaN pass through") {
    val batch = numbers(5.0, 7.0, null, Double.NaN)
    for (
      method <- Seq("standard", "minmax");
      train <- Seq(numbers(5.0, 5.0, 5.0), numbers(0.1, null, Double.NaN))
    ) {
      val model = scaler.setMethod(method).fit(train)
      model.transform(batch).select("out").collect().toSeq shouldBe Seq(
        Row(0.0),
        Row(0.0),
        Row(null),
        Row(Double.NaN))
      values(model.clear(model.inputCol).setInputCols(Array("x")).transform(batch))
        .map(_.toString) shouldBe Seq("0.0", "0.0", "NaN", "NaN")
    }
  }

  test("it equals Spark's scalers, in one job") {
    val inputs = Array("a", "b", "c", "d")
    val rows = parquet(
      spark
        .range(0, 5000, 1, 3)
        .selectExpr(
          "1e6 + randn(1) as a",
          "cast(rand(2) * 99 as int) as b",
          "cast(randn(3) as decimal(9, 4)) as c",
          "cast(exp(randn(4)) as float) as d"))
    val ours = new ColumnScaler().setInputCols(inputs).setOutputCol("out")
    jobsOf(ours.fit(rows)) shouldBe 1
    val model = ours.fit(rows)
    def theirs(stage: org.apache.spark.ml.PipelineStage) = values(
      new Pipeline()
        .setStages(Array(new VectorAssembler().setInputCols(inputs).setOutputCol("v"), stage))
        .fit(rows)
        .transform(rows))
    for (mean <- Seq(true, false); std <- Seq(true, false))
      assertNear(
        values(model.setWithMean(mean).setWithStd(std).transform(rows)),
        theirs(
          new StandardScaler()
            .setInputCol("v")
            .setOutputCol("out")
            .setWithMean(mean)
            .setWithStd(std)),
        if (mean) 1e-7 else 1e-3
      )
    assertNear(
      values(model.setMethod("minmax").transform(rows)),
      theirs(new MinMaxScaler().setInputCol("v").setOutputCol("out")),
      1e-9)
    values(scaler.setMethod("minmax").fit(numbers(0.0, 2.0)).transform(numbers(6.0))) shouldBe Seq(
      3)
  }

  test("an output may replace its own input, in place, and no other column") {
    val rows = frame("x int, y int", (1, 5), (3, 6))
    val model = scaler.setOutputCol("x").setMethod("minmax").fit(rows)
    model.transform(rows).collect().toSeq shouldBe Seq(Row(0.0, 5), Row(1.0, 6))
    model.transformSchema(rows.schema) shouldBe model.transform(rows).schema
    assertFails("'y'", "already exists")(
      new ColumnScaler().setInputCols(Array("x", "y")).setOutputCols(Array("y", "x")).fit(rows))
  }

  test("a column that cannot be scaled is refused") {
    assertFails("'x'", "infinite")(scaler.fit(numbers(1.0, Double.NegativeInfinity)))
    assertFails("'x'", "no values")(scaler.fit(numbers(null, Double.NaN)))
    assertFails("'x'", "no rows")(scaler.fit(numbers()))
    assertFails("'x'", "string", "Cast")(scaler.fit(frame("x string", "1")))
  }

  test("a spread within rounding error is none, but whole numbers do not round") {
    for (method <- Seq("standard", "minmax")) {
      def score(train: DataFrame) =
        values(scaler.setMethod(method).fit(train).transform(numbers(0.31)))
      score(numbers(0.3, 0.1 + 0.2)) shouldBe Seq(0)
      score(frame("x float", 0.3f, Math.nextUp(0.3f))) shouldBe Seq(0)
      score(frame("x long", 1L << 52, (1L << 52) + 1)).head should be < -1e15
    }
  }

  test("very large and very small values scale as others do, however they are split") {
    for (unit <- Seq(1e200, 5e307, 1e-200, 1e-310); partitions <- Seq(1, 3)) {
      val rows = spark.range(1, 4, 1, partitions).select((col("id") * unit).as("x"))
      val model = scaler.fit(rows)
      assertNear(values(model.transform(rows)), Seq(-1, 0, 1), 1e-12)
      assertNear(values(model.setMethod("minmax").transform(rows)), Seq(0, 0.5, 1), 1e-12)
    }
    assertFails("'x'", "range overflows")(scaler.fit(numbers(-1e308, 1e308)))
  }

  test("a batch's column of nulls may have been read as text") {
    val model = scaler.fit(numbers(1.0, 2.0))
    model.transform(frame("x string", Row(null))).head() shouldBe Row(null, null)
    assertFails("'x'", "string", "Cast")(model.transform(frame("x string", "1")).collect())
    assertFails("'x'", "date", "Cast")(model.transform(frame("x date")))
  }
}
