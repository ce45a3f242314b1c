"""Parity with other libraries, on a random table and on real flights."""

import category_encoders
import numpy as np
import pandas as pd
import pytest
from pyspark.ml import Pipeline, feature
from sklearn import preprocessing
from sklearn.utils import murmurhash3_32

from flights import read_flights
from helpers import column
from sparkcat import HashingEncoder, MeanEncoder

pytestmark = pytest.mark.slow_on_connect


@pytest.fixture(scope="module", params=["random", "flights"])
def table(request):
    if request.param == "flights":
        flights = read_flights().sample(3000, random_state=1)
        key, top, y = flights.carrier + flights.dest, flights.carrier, flights.arr_delay
    else:
        random = np.random.default_rng(1)
        ids = pd.Series(random.zipf(1.3, 3000) % 200)
        key, top, y = (
            "k" + ids.astype(str),
            "t" + (ids % 7).astype(str),
            ids % 9 + random.normal(0, 20, 3000),
        )
    table = pd.DataFrame({"key": key, "top": top, "continuous": y}).reset_index(drop=True)
    return table.assign(
        binary=(table.continuous > 10) * 1.0,
        multiclass=np.digitize(table.continuous, [-10, 10]),
        fold=table.index % 3,
    )


def ours(kind, **params):
    return MeanEncoder(
        inputCols=["key"],
        outputCol="out",
        labelCol=kind,
        targetType=kind,
        dropLast=kind != "multiclass",
        **params,
    )


def assert_same(frame, expected):
    np.testing.assert_allclose(np.array([v.toArray() for v in column(frame)]), expected, atol=1e-9)


@pytest.mark.skipif(not hasattr(feature, "TargetEncoder"), reason="new in Spark 4.0")
@pytest.mark.parametrize("kind", ["binary", "continuous"])
def test_sparks_target_encoder(spark, table, kind):
    rows = spark.createDataFrame(table)
    stages = [
        feature.StringIndexer(inputCol="key", outputCol="index"),
        feature.TargetEncoder(
            inputCol="index", outputCol="out", labelCol=kind, targetType=kind, smoothing=3
        ),
    ]
    expected = column(Pipeline(stages=stages).fit(rows).transform(rows))
    assert_same(ours(kind, smoothing=3).fit(rows).transform(rows), np.c_[expected])


@pytest.mark.parametrize("kind", ["binary", "continuous", "multiclass"])
def test_scikit_learn(spark, table, kind):
    def theirs(train):
        return preprocessing.TargetEncoder(target_type=kind, smooth=3).fit(
            train[["key"]], train[kind]
        )

    rows = spark.createDataFrame(table)
    model = ours(kind, smoothing=3, foldCol="fold", numFolds=3).fit(rows)
    assert_same(model.transform(rows), theirs(table).transform(table[["key"]]))
    by_fold = [theirs(table[table.fold != fold]).transform(table[["key"]]) for fold in range(3)]
    assert_same(model.transformTraining(rows), np.array(by_fold)[table.fold, table.index])


@pytest.mark.parametrize("with_tree", [False, True])
def test_category_encoders(spark, table, with_tree):
    groups = {top: tuple(keys.unique()) for top, keys in table.groupby("top").key}
    hierarchy = {"key": groups} if with_tree else None
    theirs = category_encoders.TargetEncoder(cols=["key"], hierarchy=hierarchy).fit(
        table[["key"]], table.binary
    )
    rows = spark.createDataFrame(table)
    model = ours("binary", blending="sigmoid", hierarchy=hierarchy).fit(rows)
    assert_same(model.transform(rows), theirs.transform(table[["key"]]))


def test_m_estimates(spark, table):
    theirs = category_encoders.MEstimateEncoder(cols=["key"], m=3).fit(table[["key"]], table.binary)
    rows = spark.createDataFrame(table)
    assert_same(
        ours("binary", smoothing=3).fit(rows).transform(rows), theirs.transform(table[["key"]])
    )


def test_alink_hashing_is_murmur3_of_utf16(spark):
    random = np.random.default_rng(2)
    texts = ["".join(random.choice(list("ab0=é机😀"), size % 23)) for size in range(300)]
    texts += ["x" * size for size in range(20)]
    encoder = HashingEncoder(inputCols=["ç"], outputCol="out", hashing="alink", numFeatures=99991)
    vectors = column(encoder.transform(spark.createDataFrame([(t,) for t in texts], ["ç"])))
    expected = [abs(murmurhash3_32(f"ç={text}".encode("utf-16-le"))) % 99991 for text in texts]
    assert [vector.indices[0] for vector in vectors] == expected
