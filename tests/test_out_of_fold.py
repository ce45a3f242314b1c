import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.evaluation import BinaryClassificationEvaluator, RegressionEvaluator
from pyspark.ml.feature import StringIndexer
from pyspark.ml.regression import DecisionTreeRegressor
from pyspark.ml.tuning import CrossValidator, TrainValidationSplit

import sparkcat
from helpers import column
from sparkcat import MeanEncoder


def ids(spark, rows=3000):
    return spark.range(0, rows, 1, 2).selectExpr("id", "double(xxhash64(id) & 1) as label")


def encoder(name="id", **params):
    return MeanEncoder(inputCols=[name], outputCol="features", **params)


def pipeline(*stages):
    return Pipeline(stages=list(stages))


def tree(**params):
    return DecisionTreeRegressor(maxDepth=2, **params)


def leaked(model, rows):
    """A tree that was shown the labels has leaves near 0 and 1."""
    return max(column(model.transform(rows), "prediction")) > 0.9


@pytest.mark.parametrize("shape", ["plain", "repartitioned", "grouped", "nested"])
def test_a_unique_id_teaches_a_pipeline_nothing(spark, shape):
    rows, stage = ids(spark, 50_000), encoder()
    if shape == "repartitioned":
        rows = rows.repartition(5)
    if shape == "grouped":
        rows = rows.groupBy("id").max("label").toDF("id", "label")
    if shape == "nested":
        stage = pipeline(StringIndexer(inputCol="id", outputCol="index"), encoder("index"))
    scored = pipeline(stage, tree()).fit(rows).transform(rows)
    assert BinaryClassificationEvaluator(rawPredictionCol="prediction").evaluate(scored) < 0.55


def test_nor_the_models_of_a_tuner(spark):
    rows = ids(spark)
    tuned = CrossValidator(
        estimator=pipeline(encoder(), tree()),
        estimatorParamMaps=[{}, {}],
        evaluator=RegressionEvaluator(),
        numFolds=2,
        parallelism=2,
        collectSubModels=True,
    ).fit(rows)
    assert not any(leaked(model, rows) for model in [tuned.bestModel, *tuned.subModels[0]])


def test_a_tuner_validates_on_full_data_values(spark):
    rows = ids(spark, 60).selectExpr("id % 7 as id", "label", "int(id % 2) as half")
    stage = MeanEncoder(inputCol="id", outputCol="prediction", smoothing=1)
    rmse = RegressionEvaluator()
    errors = []
    for half in range(2):
        known = rows.where(f"half != {half}").toPandas()
        held_out = rows.where(f"half = {half}").toPandas()
        labels = known.groupby("id").label
        means = (labels.sum() + known.label.mean()) / (labels.count() + 1)
        errors.append(((held_out.id.map(means) - held_out.label) ** 2).mean() ** 0.5)
    for estimator in stage, pipeline(stage):
        tuner = CrossValidator(
            estimator=estimator, estimatorParamMaps=[{}], evaluator=rmse, numFolds=2, foldCol="half"
        )
        assert tuner.fit(rows).avgMetrics == pytest.approx([sum(errors) / 2])


def test_nor_the_stage_after_a_tuner(spark):
    rows = ids(spark)
    tuner = TrainValidationSplit(
        estimator=pipeline(encoder(), tree(predictionCol="inner")),
        estimatorParamMaps=[{}],
        evaluator=RegressionEvaluator(predictionCol="inner"),
    )
    assert not leaked(pipeline(tuner, tree()).fit(rows), rows)


def test_a_fitted_model_in_another_pipeline_gives_full_data_values(spark):
    rows = ids(spark)
    last = pipeline(encoder()).fit(rows)
    for reused in encoder().fit(rows), last, last.stages[0], pipeline(last.stages[0]):
        assert leaked(pipeline(reused, tree()).fit(rows), rows)


def test_transform_training(spark, tmp_path):
    rows = list(zip("aaabbc", [1, 1, 0, 0, 0, 1], [0, 1, 0, 1, 0, 1], strict=True))
    train = spark.createDataFrame(rows, ["key", "label", "fold"])
    mean = MeanEncoder(inputCol="key", outputCol="out", smoothing=1, foldCol="fold")
    pipeline(pipeline(mean)).fit(train).save(str(tmp_path / "model"))
    model = PipelineModel.load(str(tmp_path / "model"))
    expected = [0.833333, 0.444444, 0.833333, 0.166667, 0.333333, 0.333333]
    assert column(sparkcat.transformTraining(model, train)) == pytest.approx(expected, abs=1e-6)
    assert column(model.transform(train))[:3] == [0.625] * 3
    with pytest.raises(Exception, match="has 5 rows and that had 6"):
        sparkcat.transformTraining(model, train.limit(5))


def test_derived_frames_repeat_neither_the_work_nor_the_draw_of_folds(spark):
    rows = (
        ids(spark)
        .repartition(3)
        .selectExpr("*", "java_method('java.util.UUID', 'randomUUID') as u")
    )
    out = encoder().fit(rows).transformTraining(rows)
    first = sorted(out.select("id", "u", "features").collect())
    for step in range(8):
        assert out.withColumn("step", out.id + step).schema
    assert sorted(out.where("id >= 0").select(rows["id"], "u", "features").collect()) == first


def test_transform_of_the_training_frame_warns_once(spark, caplog):
    rows = ids(spark, 10)
    model = encoder().fit(rows)
    for frame in rows.limit(1), rows, rows:
        model.transform(frame)
    assert caplog.text.count("transformTraining") == 1
    pipeline(StringIndexer(inputCol="id", outputCol="index"), encoder()).fit(rows).transform(rows)
    assert caplog.text.count("transformTraining") == 2
