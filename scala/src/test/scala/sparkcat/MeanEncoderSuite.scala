package sparkcat

import org.apache.spark.ml.attribute.AttributeGroup
import org.apache.spark.ml.param.ParamMap
import org.apache.spark.sql.DataFrame

class MeanEncoderSuite extends StageSuite {
  def variants = Map(
    "binary" -> (() => encoder("key").setHierarchy(Map("key" -> Seq("group")))),
    "averaged" -> (() =>
      encoder("key").setLabelCol("x").setTargetType("continuous").setAverageFolds(true)),
    "multiclass" -> (() =>
      new MeanEncoder()
        .setInputCols(Array("key", "group"))
        .setOutputCol("out")
        .setLabelCol("x")
        .setTargetType("multiclass"))
  )

  private def encoder(input: String = "k") =
    new MeanEncoder().setInputCol(input).setOutputCol("out")
  private def sigmoid(leaf: Double, width: Double) =
    encoder().setBlending("sigmoid").setMinSamplesLeaf(leaf).setSmoothing(width)
  private def labelled(keys: String, labels: String) =
    frame("k string, label int", keys.split(" ").toSeq.zip(labels.split(" ").map(_.toInt)): _*)
  private def scores(model: MeanEncoderModel, keys: Any*) = values(
    model.transform(frame("k string", keys: _*)))

  private lazy val small = labelled("a a a b b c", "1 1 0 0 0 1")
  private lazy val compass =
    labelled("N N NE NE NE SE SE S S S S W W W W W", "1 0 1 1 1 0 0 1 0 1 0 1 0 0 0 1")
  private val compassValues = Seq(0.622636, 0.903830, 0.176600, 0.460520, 0.403328, 0.745272)
  private val compassTree =
    Map[String, Any]("N" -> Seq("N", "NE", "NNE"), "S" -> Seq("S", "SE"), "W" -> "W")

  private def sided(rows: DataFrame) = rows.selectExpr("*", "left(k, 1) as side")

  test("sigmoid blending") {
    val model = sigmoid(2, 1).fit(labelled("a b a b a a b c c d", "1 0 0 1 0 0 1 1 0 1"))
    assertNear(scores(model, "a", "b", "c", "d"), Seq(0.279801, 0.621843, 0.5, 0.634471))
    scores(sigmoid(1000, 0.001).fit(small), "a", "b", "c") shouldBe Seq(0.5, 0.5, 0.5)
    encoder().setBlending("sigmoid").fit(small).fittedSmoothing("k") shouldBe Array(10)
    assertFails("smoothing is 0")(sigmoid(1, 0).fit(small))
  }

  test("additive blending, changed on the fitted model") {
    val prices = frame(
      "k string, label int",
      ("NYC", 500),
      ("NYC", 600),
      ("NYC", 550),
      ("Seattle", 400),
      ("Seattle", 450),
      ("Portland", 300))
    val model = encoder().setTargetType("continuous").setSmoothing(0).fit(prices)
    assertNear(
      scores(model, "NYC", "Seattle", "Portland", "Boston"),
      Seq(550, 425, 300, 466.666667))
    assertNear(scores(model.setSmoothing(10), "NYC", "Portland"), Seq(485.897436, 451.515152))
    assertNear(
      scores(encoder().setSmoothing(1).fit(small), "a", "b", "c", "z"),
      Seq(0.625, 0.166667, 0.75, 0.5))
    assertFails("targetType", "refit")(scores(model.setTargetType("binary"), "NYC"))
  }

  test("a hierarchy gives the same as a tree and as a column, also once saved") {
    val batch = sided(frame("k string", "N", "NE", "SE", "S", "W", "NNE", "E"))
    for (levels <- Seq[Any](compassTree, Seq("side"))) {
      val model = sigmoid(2, 2).setHierarchy(Map("k" -> levels)).fit(sided(compass))
      for (stage <- Seq(model, reloaded(model, MeanEncoderModel))) {
        assertNear(values(stage.transform(batch)), compassValues :+ 0.5)
        stage.mapping("k").count() shouldBe 5
        assertFails("NNE")(stage.setHandleInvalid("error").transform(batch).collect())
        val changed = stage.copy(ParamMap(stage.smoothing -> 3.0, stage.handleInvalid -> "keep"))
        values(changed.transform(batch)) shouldBe
          values(
            sigmoid(2, 3).setHierarchy(Map("k" -> levels)).fit(sided(compass)).transform(batch))
      }
    }
  }

  test("both forms agree at depth three, with limits, estimates and folds") {
    val rows = spark
      .range(0, 3000, 1, 2)
      .selectExpr("cast(pow(27, rand(1)) as int) as k", "id % 4 as fold", "rand(2) as r")
      .selectExpr("k", "k div 9 as top", "k div 3 as middle", "fold", "r < k / 30 as label")
      .cache()
    val tree = (0 until 27).groupBy(_ / 9).map { case (top, keys) => (top, keys.groupBy(_ / 3)) }
    val results = Seq[Any](tree, Seq("top", "middle")).map { levels =>
      val model = encoder()
        .setHierarchy(Map("k" -> levels))
        .setFoldCol("fold")
        .setMinCount(45)
        .setMaxCategories(15)
        .fit(rows)
      model.fittedSmoothing("k").toSeq ++ values(model.transform(rows)) ++ values(
        model.transformTraining(rows))
    }
    assertNear(results(0), results(1), 1e-12)
    rows.unpersist()
  }

  test("a node is its whole path, and a leaf outside the tree hangs from the root") {
    val towns =
      frame("state string, k string, label int", ("IL", "Springfield", 1), ("MA", "Springfield", 0))
    val model = encoder().setSmoothing(0).setHierarchy(Map("k" -> Seq("state"))).fit(towns)
    values(model.transform(towns)) shouldBe Seq(1, 0)
    values(model.setInputCol("town").transform(towns.withColumnRenamed("k", "town"))) shouldBe Seq(
      1,
      0)
    assertFails("hierarchy", "refit")(
      model.clear(model.hierarchy).transform(towns.withColumnRenamed("k", "town")))
    val ragged =
      encoder().setSmoothing(1).setHierarchy("""{"k": {"top": ["a", {"deep": "b"}]}}""").fit(small)
    val top = (2 + 0.5) / 6
    assertNear(scores(ragged, "a", "b", "c"), Seq((2 + top) / 4, top / 3 / 3, 0.75))
  }

  test("a bad hierarchy is refused with its cause") {
    def fitting(json: String) = encoder().setHierarchy(json).fit(small)
    assertFails("\"a\"", "two parents", "'x'", "'y'")(
      fitting("""{"k": {"x": ["a"], "y": ["a"]}}"""))
    assertFails("hierarchy", "'other'", "not an input")(fitting("""{"other": ["k"]}"""))
    assertFails("hierarchy", "'region'")(fitting("""{"k": ["region"]}"""))
    assertFails("'k' twice")(fitting("""{"k": ["k"]}"""))
    assertFails("list of ancestor columns")(fitting("""{"k": "label"}"""))
    assertFails("hierarchy")(fitting("[1"))
  }

  test("multiclass gives a vector of the sorted classes") {
    val colours = frame(
      "k string, label string",
      "a a a b b c c".split(" ").toSeq.zip(Seq("r", "g", "r", "b", "b", "g", null)): _*)
    val model =
      encoder().setTargetType("multiclass").setSmoothing(0).setDropLast(false).fit(colours)
    assertNear(scores(model, "a"), Seq(0, 1.0 / 3, 2.0 / 3))
    model.classes shouldBe Array("b", "g", "r")
    val shorter = reloaded(model, MeanEncoderModel).setDropLast(true)
    assertNear(scores(shorter, "a", "z"), Seq(0, 1.0 / 3, 1.0 / 3, 1.0 / 3))
    AttributeGroup
      .fromStructField(shorter.transformSchema(colours.schema).last)
      .attributes
      .get
      .map(_.name.get) shouldBe Array("k_b", "k_g")
    assertFails("over 1000 classes")(
      encoder()
        .setTargetType("multiclass")
        .fit(spark.range(1001).selectExpr("1 as k", "id as label")))
    encoder()
      .setTargetType("multiclass")
      .fit(spark.range(1000).selectExpr("1 as k", "-id as label"))
      .classes
      .head shouldBe "-999"
  }

  test("weights count as rows, and their unit does not move the estimate") {
    val weighted = frame("k string, label int, w int", ("a", 1, 3), ("b", 0, 1))
    assertNear(
      scores(encoder().setSmoothing(1).setWeightCol("w").fit(weighted), "a", "b"),
      Seq(0.9375, 0.375))
    val byUnit = Seq(1e-3, 1e3).map { unit =>
      val rows = data.selectExpr("*", s"(1 + id % 3) * ${unit}d as w")
      values(encoder("x").setWeightCol("w").fit(rows).transform(data))
    }
    assertNear(byUnit(0), byUnit(1), 1e-9)
  }

  test("labels that are missing teach nothing, and bad ones are refused") {
    val rows =
      frame("k string, label double", ("a", 1.0), ("a", null), ("b", Double.NaN), ("c", 0.0))
    val model = encoder().setSmoothing(0).fit(rows)
    scores(model, "a", "b") shouldBe Seq(1, 0.5)
    values(model.mapping("k"), "count") shouldBe Seq(1, 1)
    assertFails("'label'", "2.0", "targetType")(encoder().fit(labelled("a", "2")))
    assertFails("'label'", "string", "targetType")(
      encoder().fit(frame("k string, label string", ("a", "yes"))))
    assertFails("'label'", "Infinity")(
      encoder().setTargetType("continuous").fit(frame("k string, label double", ("a", 1.0 / 0))))
    assertFails("no rows with a label")(encoder().fit(rows.where("label is null")))
  }

  test("means stay accurate near 1e12, and beside it, however the rows are split") {
    for (partitions <- Seq(1, 7)) {
      val rows = spark
        .range(0, 400000, 1, partitions)
        .selectExpr(
          "cast(id % 2 as string) as k",
          "if(id % 2 = 0, 1e12, 0) + id div 2 % 4 * 0.25d + id % 2 * 0.1d as label")
      val means = scores(encoder().setTargetType("continuous").setSmoothing(0).fit(rows), "0", "1")
      means(0) shouldBe 1e12 + 0.375
      means(1) shouldBe 0.475 +- 1e-12
    }
  }

  test("the estimate finds the ratio of noise to signal") {
    def estimate(label: String) = encoder()
      .setTargetType("continuous")
      .fit(spark.range(0, 40000, 1, 2).selectExpr("id % 4000 as k", s"$label as label"))
      .fittedSmoothing("k")
      .head
    val effect = "sqrt(12) * (pmod(xxhash64(id % 4000), 1000) / 1000d)"
    estimate(s"$effect + sqrt(5) * randn(1)") shouldBe 5
    estimate(s"$effect + 0.1 * randn(1)") should be < 0.05
    estimate("randn(1)") shouldBe 20
    estimate("1") shouldBe 20
  }

  test("a Param with no effect is not passed over in silence") {
    logOf(encoder().setMinSamplesLeaf(3).fit(small)) should include("minSamplesLeaf has no effect")
    logOf(sigmoid(3, 1).fit(small)) shouldBe empty
  }
}
