"""sparkcat.local's predictions against those of Spark and of xgboost.spark."""

import math
import pickle
import shutil
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.classification import (
    DecisionTreeClassifier,
    GBTClassifier,
    LogisticRegression,
    NaiveBayes,
    RandomForestClassifier,
)
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.linalg import Vectors
from pyspark.ml.regression import (
    DecisionTreeRegressor,
    GBTRegressor,
    LinearRegression,
    RandomForestRegressor,
)
from pyspark.ml.tuning import CrossValidator, ParamGridBuilder, TrainValidationSplit

from helpers import assert_served_alike, matrix, sample, served, to_arrow
from sparkcat import (
    FrequencyEncoder,
    HashingEncoder,
    IndicatorEncoder,
    OrdinalEncoder,
    TableEncoder,
    local,
)

pytestmark = pytest.mark.slow_on_connect
slow = pytest.mark.slow

FOREST = {"numTrees": 4, "maxDepth": 9, "seed": 1}
LEARNERS = {
    "linear": lambda: LinearRegression(labelCol="amount", maxIter=5, regParam=0.01),
    "lasso": lambda: LinearRegression(labelCol="amount", regParam=0.3, elasticNetParam=1),
    "logistic": lambda: LogisticRegression(maxIter=5, threshold=0.4),
    "logistic lasso": lambda: LogisticRegression(maxIter=5, regParam=0.05, elasticNetParam=1),
    "multinomial": lambda: LogisticRegression(labelCol="kind", maxIter=5),
    "multinomial lasso": lambda: LogisticRegression(
        labelCol="kind", maxIter=5, regParam=0.05, elasticNetParam=1, thresholds=[0.2, 0.5, 0.3]
    ),
    "tree": lambda: DecisionTreeClassifier(labelCol="kind", maxDepth=8),
    "stump": lambda: DecisionTreeClassifier(maxDepth=0),
    "regression tree": lambda: DecisionTreeRegressor(labelCol="amount"),
    "forest": lambda: RandomForestClassifier(labelCol="kind", **FOREST),
    "regression forest": lambda: RandomForestRegressor(labelCol="amount", **FOREST),
    "boosted": lambda: GBTClassifier(maxIter=3, maxDepth=3),
    "boosted regression": lambda: GBTRegressor(labelCol="amount", maxIter=3, maxDepth=3),
}


def events(spark, start, rows, keys):
    drawn = spark.range(start, start + rows, 1, 1).selectExpr(
        f"concat('k', pmod(hash(id, 1), {keys})) as key",
        f"pmod(hash(id, 2), {keys} - 5) as shop",
        "if(id % 13 = 0, null, concat('t', pmod(hash(id, 3), 6))) as tag",
        "pmod(hash(id, 4), 1000) / 250d - 2 as x",
        "pmod(hash(id, 5), 100) / 50d as noise",
    )
    amount = "x + pmod(hash(key), 3) + shop % 2 + noise"
    return drawn.selectExpr(
        "*",
        f"{amount} as amount",
        f"double({amount} > 2.5) as label",
        f"pmod(int({amount}), 3) * 1d as kind",
    ).drop("noise")


def encoders(layout):
    own = {
        "dense": FrequencyEncoder(
            inputCols=["tag", ("key", "shop")], outputCol="a", handleInvalid="keep"
        ),
        "sparse": IndicatorEncoder(inputCols=["tag", "key"], outputCol="a"),
        "hashed": HashingEncoder(inputCols=["tag", ("key", "shop")], outputCol="a", numFeatures=64),
    }
    codes = OrdinalEncoder(
        inputCols=["key", "shop"], outputCols=["k", "s"], nominal=True, handleInvalid="keep"
    )
    joined = VectorAssembler(
        inputCols=["a", "k", "x", "s"], outputCol="features", handleInvalid="keep"
    )
    return [own[layout], codes, joined]


@pytest.fixture(scope="module")
def prepared(spark):
    """For each layout, the fitted encoders and rows to train on."""

    @cache
    def of(layout):
        training = events(spark, 0, 600, 12)
        fitted = Pipeline(stages=encoders(layout)).fit(training)
        return fitted, fitted.transform(training).localCheckpoint()

    return of


@pytest.fixture
def nominal(prepared):
    return prepared("dense")[1]


def outputs(model):
    return ["prediction", *(["probability"] if model.hasParam("probabilityCol") else [])]


@pytest.mark.parametrize(
    ("layout", "learner"),
    [
        pytest.param(layout, learner, marks=[] if layout == ("dense", "sparse")[i % 2] else slow)
        for layout in ("dense", "sparse", "hashed")
        for i, learner in enumerate(LEARNERS)
    ],
)
def test_values_equal_sparks(spark, prepared, layout, learner, tmp_path):
    fitted, training = prepared(layout)
    new = events(spark, 1000, 1100, 14)  # Enough for the path of large batches.
    model = LEARNERS[learner]().fit(training)
    whole = PipelineModel([fitted, model])
    loaded = assert_served_alike(whole, new, tmp_path, *outputs(model), tolerance=1e-12)
    assert loaded.feature_names() == loaded.feature_names("features")
    assert len(loaded.transform(to_arrow(new).slice(0, 0))["prediction"]) == 0


@pytest.mark.parametrize("learner", ["regression forest", "lasso", "multinomial lasso"])
def test_odd_entries_go_where_spark_sends_them(spark, nominal, learner, tmp_path):
    rng = np.random.default_rng(0)
    odd = [math.nan, -1.0, 0.5, -0.0, 99.0, 13.0, *range(12)]
    pq.write_table(pa.table({f"v{i}": rng.choice(odd, 1100) for i in range(5)}), tmp_path / "odd")
    frame = spark.read.parquet(str(tmp_path / "odd"))
    joined = VectorAssembler(inputCols=frame.columns, outputCol="features", handleInvalid="keep")
    model = LEARNERS[learner]().fit(nominal)
    assert_served_alike(
        PipelineModel([joined, model]), frame, tmp_path, *outputs(model), tolerance=1e-12
    )


@pytest.mark.parametrize("learner", ["logistic lasso", "forest", "boosted"])
def test_names_and_thresholds_are_the_models(nominal, learner, tmp_path):
    model = LEARNERS[learner]().fit(nominal)
    usual = matrix(model.transform(nominal), "prediction")
    model.setThresholds([0.1, 0.8, 0.3][: model.numClasses])
    model.setFeaturesCol("v").setPredictionCol("class").setProbabilityCol("chances")
    frame = nominal.withColumnRenamed("features", "v")
    expected = matrix(model.transform(frame), "class", "chances")
    assert (expected[:, :1] != usual).any()
    vectors = matrix(frame, "v")
    loaded = pickle.loads(pickle.dumps(served(model, tmp_path)))
    assert loaded.output_names == ["class", "chances"]
    for table in pd.DataFrame({"v": list(vectors)}), pl.DataFrame({"v": vectors.tolist()}):
        scored = loaded.transform(table)
        found = np.column_stack([scored["class"], scored["chances"].to_list()])
        np.testing.assert_allclose(found, expected, atol=1e-12)
    assert served(model.setProbabilityCol(""), tmp_path).output_names == ["class"]


def test_a_model_takes_sparks_own_vectors(prepared, tmp_path):
    _, training = prepared("sparse")
    model = LEARNERS["logistic"]().fit(training)
    rows = model.transform(training).select("features", "probability").head(20)
    vectors = [Vectors.dense(rows[0].features.toArray()), *(row.features for row in rows[1:])]
    loaded, expected = served(model, tmp_path), [row.probability.toArray() for row in rows]
    scored = loaded.transform(pd.DataFrame({"features": vectors}))
    np.testing.assert_allclose(np.stack(scored.probability), expected, atol=1e-12)
    by_row = [loaded.transform_row({"features": vector})["probability"] for vector in vectors]
    np.testing.assert_allclose(by_row, expected, atol=1e-12)


@pytest.mark.parametrize("tuner", [TrainValidationSplit, pytest.param(CrossValidator, marks=slow)])
def test_a_tuner_serves_its_best_model(spark, tuner, tmp_path):
    learner, frame = LogisticRegression(maxIter=3), sample(spark)
    tuned = tuner(
        estimator=Pipeline(stages=[TableEncoder(), learner]),
        estimatorParamMaps=ParamGridBuilder().addGrid(learner.regParam, [9.0, 0.1]).build(),
        evaluator=BinaryClassificationEvaluator(),
        seed=1,
    ).fit(frame)
    assert_served_alike(tuned, frame, tmp_path, "prediction", "probability", tolerance=1e-12)
    assert local.load(tmp_path / "served", stages=-1).output_names == ["features"]


def test_another_model_is_named_and_can_be_left_out(spark, tmp_path):
    stages = [IndicatorEncoder(inputCols=["key"], outputCol="features"), NaiveBayes()]
    with pytest.raises(ValueError, match=r"classification\.NaiveBayesModel.*stages=1"):
        served(Pipeline(stages=stages).fit(sample(spark)), tmp_path)
    assert local.load(tmp_path / "served", stages=-1).output_names == ["features"]
    with pytest.raises(ValueError, match="stages is -2, and .* has 2"):
        local.load(tmp_path / "served", stages=-2)


def test_bad_vectors_and_damage_are_named(nominal, tmp_path):
    loaded = served(LEARNERS["forest"]().fit(nominal), tmp_path)
    for bad, found in (None, "null"), ([1.0], "a vector of size 1"), (3.0, "no vector"):
        message = f"Column 'features' has .*{found}.*size 5"
        with pytest.raises(ValueError, match=message):
            loaded.transform_row({"features": bad})
        with pytest.raises(ValueError, match=message):
            loaded.transform(pa.table({"features": [bad]}))
    for indices in [-1], [5], [0, 1]:
        bad = {"size": 5, "indices": indices, "values": [1.0]}
        with pytest.raises(ValueError, match="Column 'features' has sparse vectors"):
            loaded.transform_row({"features": bad})
        with pytest.raises(ValueError, match="Column 'features' has sparse vectors"):
            loaded.transform(pa.table({"features": [bad]}))
    shuffled = pa.table({"features": [{"values": [1.0], "size": 5, "indices": [2]}] * 2})[1:]
    dense = loaded.transform_row({"features": [0, 0, 1, 0, 0]})
    assert loaded.transform(shuffled)["probability"].to_pylist() == [dense["probability"]]
    with pytest.raises(ValueError, match="'prediction' already exists"):
        loaded.transform_row({"features": [0] * 5, "prediction": 1})

    data = tmp_path / "served/data"
    nodes = pq.read_table(data)
    shutil.rmtree(data)
    data.mkdir()
    with pytest.raises(ValueError, match="data/ is missing"):
        local.load(tmp_path / "served")
    pq.write_table(nodes.slice(1), data / "part-0.parquet")
    with pytest.raises(ValueError, match="data/ lacks nodes"):
        local.load(tmp_path / "served")


BOOSTERS = {
    "binary, sparse": ("Classifier", "sparse", {}),
    "classes, stopped early": (
        "Classifier",
        "dense",
        {
            "label_col": "kind",
            "validation_indicator_col": "held",
            "early_stopping_rounds": 1,
            "learning_rate": 1.5,
        },
    ),
    "some rounds": ("Regressor", "dense", {"iteration_range": (2, 9), "missing": 1.0}),
    "zeros missing": ("Regressor", "hashed", {"enable_sparse_data_optim": True, "missing": 0.0}),
    "with a margin": ("Regressor", "dense", {"base_margin_col": "x", "objective": "count:poisson"}),
}


@pytest.mark.classic
@pytest.mark.parametrize(
    "case", [case if i == 0 else pytest.param(case, marks=slow) for i, case in enumerate(BOOSTERS)]
)
def test_xgboost_equals_its_spark_model(spark, case, tmp_path):
    boosters = pytest.importorskip("xgboost.spark")
    kind, layout, options = BOOSTERS[case]
    learner = getattr(boosters, f"SparkXGB{kind}")(n_estimators=20, **options)
    training = events(spark, 0, 600, 12).selectExpr("*", "hash(x) % 3 = 0 as held")
    fitted = Pipeline(stages=[*encoders(layout), learner]).fit(training)
    names = outputs(fitted.stages[-1])
    assert_served_alike(fitted, events(spark, 1000, 300, 14), tmp_path, *names, tolerance=1e-6)
