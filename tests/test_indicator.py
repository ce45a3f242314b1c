import numpy as np
import pandas as pd
import polars as pl
import pytest
from pyspark.ml import Pipeline
from pyspark.ml.feature import VectorAssembler
from sklearn.preprocessing import OneHotEncoder

from helpers import Probe, assert_served_alike, matrix, sample, served, to_arrow
from sparkcat import HashingEncoder, IndicatorEncoder


def tagged(spark):
    rows = [
        (["b", "a", "b"], [1, 2], "x"),
        ([], [2], "y"),
        (None, None, None),
        (["c", None], [], "x"),
    ]
    return spark.createDataFrame(rows, "tags array<string>, ids array<int>, key string")


@pytest.mark.parametrize("least", [None, 8])
@pytest.mark.slow_on_connect
def test_equals_scikit_learn(spark, least, tmp_path):
    rng = np.random.default_rng(0)
    train, new = (
        pd.DataFrame({"a": [f"k{n}" for n in rng.geometric(p, 300)], "b": rng.geometric(p, 300)})
        for p in (0.3, 0.1)
    )
    peer = OneHotEncoder(min_frequency=least, handle_unknown="infrequent_if_exist").fit(train)
    stage = IndicatorEncoder(
        inputCols=["a", "b"], outputCol="out", minCount=least, poolRare=bool(least)
    )
    model, batch = stage.fit(spark.createDataFrame(train)), spark.createDataFrame(new)
    scored = model.transform(batch)
    np.testing.assert_array_equal(matrix(scored), peer.transform(new).toarray())
    names = [name.removesuffix("_sklearn") for name in peer.get_feature_names_out()]
    slots = scored.schema["out"].metadata["ml_attr"]["attrs"]["binary"]
    assert model.featureNames() == [slot["name"] for slot in slots] == names
    assert assert_served_alike(model, batch, tmp_path).feature_names() == names


def test_an_array_sets_a_slot_for_each_element(spark, tmp_path):
    rows = tagged(spark)
    model = IndicatorEncoder(inputCols=["tags", "key", "ids"], outputCol="out").fit(rows)
    names = np.array(model.featureNames())
    assert [list(names[row == 1]) for row in matrix(model.transform(rows))] == [
        ["tags_a", "tags_b", "key_x", "ids_1", "ids_2"],
        ["key_y", "ids_2"],
        ["key_null"],
        ["tags_null", "tags_c", "key_x"],
    ]
    assert [row["count"] for row in model.mapping("ids").collect()] == [2, 1]
    new = spark.createDataFrame([(["z", "a"], [9], "z")], rows.schema)
    assert_served_alike(model, rows.union(new), tmp_path)
    assert [row.unseen for row in model.drift(new).collect()] == [0.5, 1, 1]
    assert model.update(new).featureNames() == [*names, "tags_z", "key_z", "ids_9"]
    with pytest.raises(Exception, match="'tags' has the value 'z'"):
        model.setHandleInvalid("error").transform(new).collect()
    with pytest.raises(Exception, match="one vector"):
        IndicatorEncoder(inputCols=["key"], outputCols=["out"]).fit(rows)


@pytest.mark.slow_on_connect
def test_hashing_takes_arrays_and_combinations(spark):
    def hashed(name, rows):
        return matrix(
            HashingEncoder(inputCols=[name], outputCol="out", numFeatures=999).transform(rows)
        )

    rows = tagged(spark)
    each = hashed("tags", spark.createDataFrame([("b",), ("a",), ("c",)], "tags string"))
    np.testing.assert_array_equal(
        hashed("tags", rows), [2 * each[0] + each[1], *np.zeros((2, 999)), each[2]]
    )
    pairs = spark.createDataFrame(
        [("a", "bc"), ("ab", "c"), ("a", None), ("a", ""), ("a", "bc")], ["p", "q"]
    )
    buckets = hashed(("p", "q"), pairs).argmax(axis=1)
    assert len(set(buckets)) == 4 and buckets[0] == buckets[4]
    np.testing.assert_array_equal(hashed("(p,q)", pairs).argmax(axis=1), buckets)


@pytest.mark.parametrize("hashing", ["spark", "alink"])
def test_hashing_is_served(spark, hashing, tmp_path):
    rows = sample(spark).selectExpr(
        "*",
        "nullif(id % 5, 1) as n",
        "id > 7 as flag",
        "float(id / 10) as f",
        "id * 1e8d as far",
        "cast(x as decimal(5, 2)) as price",
        "array(key, 'é😀') as tags",
    )
    stage = HashingEncoder(
        inputCols=[*rows.columns, ("key", "n")],
        categoricalCols=["n", "f", "far", "price"],
        outputCol="out",
        numFeatures=64,
        hashing=hashing,
    )
    assert_served_alike(stage, rows, tmp_path)
    untyped = HashingEncoder(
        inputCols=["key", "x", "group", "tags"],
        categoricalCols=["group"],
        outputCol="out",
        numFeatures=64,
    )
    loaded = served(untyped, tmp_path)
    table = to_arrow(rows).to_pandas()
    np.testing.assert_array_equal(
        np.stack(loaded.transform(table).out), matrix(untyped.transform(rows))
    )
    with pytest.raises(ValueError, match="'group'.*records the types"):
        loaded.transform(table.astype({"group": float}))


@pytest.mark.slow_on_connect
def test_sparse_vectors_are_assembled_without_spark(spark, tmp_path):
    rows = sample(spark)
    stages = [
        IndicatorEncoder(inputCol="key", outputCol="slots"),
        HashingEncoder(inputCols=["key"], outputCol="hashed", numFeatures=8),
        VectorAssembler(inputCols=["x", "slots", "group", "hashed", "id"], outputCol="out"),
    ]
    model = Pipeline(stages=stages).fit(rows)
    loaded = assert_served_alike(model, rows, tmp_path)
    first = loaded.transform(pl.from_arrow(to_arrow(rows)))["out"][5]
    vector = loaded.transform_row(rows.collect()[5].asDict())["out"]
    assert first == {"size": len(vector), "indices": vector.indices, "values": vector.values}
    assert [vector[0], vector[-1]] == [7.5, 5] and len(loaded.feature_names()) == len(vector)


def test_scoring_leaves_the_hashed_types_of_training(spark):
    encoder = HashingEncoder(inputCols=["n"], categoricalCols=["n"], outputCol="features")
    whole, real = (spark.range(4).selectExpr(f"{kind}(id) as n") for kind in ("int", "double"))
    pipeline = Pipeline(stages=[encoder, Probe(lambda frame: None)])
    pipeline.fit(whole).transform(real)
    assert encoder.getInputTypes() == {"n": ["integer"]}
    pipeline.fit(real)
    assert encoder.getInputTypes() == {"n": ["double"]}
