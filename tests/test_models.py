"""What the wrappers must carry to the JVM and back. The formulas are tested in Scala."""

import datetime

import numpy as np
import pandas as pd
import pytest
from pyspark.ml import Pipeline
from pyspark.ml.evaluation import RegressionEvaluator
from pyspark.ml.regression import LinearRegression
from pyspark.ml.tuning import CrossValidator, ParamGridBuilder

from helpers import column
from sparkcat import FrequencyEncoder, FrequencyEncoderModel, MeanEncoder, OrdinalEncoder
from sparkcat.local import _format1


@pytest.fixture
def train(spark):
    rows = list(zip("aaabbc", [1, 1, 0, 0, 0, 1], [0, 1, 0, 1, 0, 1], strict=True))
    return spark.createDataFrame(rows, "key string, label int, fold int")


def test_params_take_effect_at_once_and_not_in_the_past(train):
    model = FrequencyEncoder(inputCol="key", outputCol="out").fit(train)
    before = model.transform(train)
    assert column(model.transform(train, {model.normalize: False})) == [3, 3, 3, 2, 2, 1]
    assert column(model.setNormalize(False).setOutputCol("n").transform(train), "n")[0] == 3
    assert column(before)[0] == 0.5
    with pytest.raises(Exception, match="minCount.*refit"):
        model.setMinCount(2).transform(train).collect()


def test_a_cleared_param_is_cleared_in_the_jvm_and_in_a_save(train, tmp_path):
    encoder = FrequencyEncoder(inputCol="key", outputCol="out", normalize=False)
    model = encoder.fit(train)
    model.clear(model.normalize)
    model.save(str(tmp_path / "model"))
    encoder.clear(encoder.normalize)
    for cleared in model, FrequencyEncoderModel.load(str(tmp_path / "model")), encoder.fit(train):
        assert column(cleared.transform(train))[0] == 0.5


@pytest.mark.parametrize("way", ["setter", "setParams", "set", "map"])
def test_none_unsets_a_param(train, way):
    def unset(stage, name):
        param = stage.getParam(name)
        if way == "map":
            return stage.copy({param: None})
        if way == "setter":
            return getattr(stage, f"set{name.capitalize()}")(None)
        stage.set(param, None) if way == "set" else stage.setParams(**{name: None})
        return stage

    def first(model):
        return column(model.transform(train))[0]

    for make, name, value in (MeanEncoder, "smoothing", 0), (FrequencyEncoder, "normalize", False):
        encoder = make(inputCol="key", outputCol="out")
        default = first(encoder.fit(train))
        model = encoder.setParams(**{name: value}).fit(train)
        changed = first(model)
        assert changed != default
        assert first(unset(model, name)) == first(unset(encoder, name).fit(train)) == default
        assert first(model) == (changed if way == "map" else default)


def test_every_kind_of_missing_value_is_listed_as_null(spark):
    rows = spark.createDataFrame([("<NA>",), (None,), ("a",)], "k string")
    encoder = OrdinalEncoder(inputCol="k", outputCol="out", handleInvalid="keep")
    for listed in (
        *(["a", missing] for missing in (pd.NA, pd.NaT, np.nan, np.datetime64("NaT", "us"))),
        pd.Series(["a", None], dtype="string"),
    ):
        assert column(encoder.setCategories({"k": listed}).fit(rows).transform(rows)) == [0, 2, 1]
    days = spark.sql("select date'2020-01-01' as k")
    encoder.setCategories({"k": np.array(["2020-02-01", "NaT", "2020-01-01"], "M8[ns]")})
    assert column(encoder.fit(days).transform(days)) == [3]


def test_boosters_take_the_feature_names(spark):
    lightgbm, xgboost = map(pytest.importorskip, ["lightgbm", "xgboost"])
    rows = spark.createDataFrame(
        [(1, 2, 3, label) for label in ("<=50K", "[=50K", '{"a": 1}')], ["a b", "a_b", "c", "label"]
    )
    inputs = ["a b", "a_b", "(a_b, c)"]
    encoder = MeanEncoder(inputCols=inputs, outputCol="m", targetType="multiclass", dropLast=False)
    attributes = encoder.fit(rows).transform(rows).schema["m"].metadata["ml_attr"]["attrs"]
    names = [entry["name"] for entry in attributes["numeric"]]
    assert len(set(names)) == 9 and names[6] == "(a_b_c)__=50K"
    raw = [f"{name}_{label}" for name in inputs for label in ("<=50K", "[=50K", '{"a": 1}')]
    assert _format1._portable(raw) == names
    data = np.zeros((2, 9))
    assert lightgbm.Dataset(data, feature_name=names).construct().get_feature_name() == names
    assert xgboost.DMatrix(data, feature_names=names).feature_names == names


def test_parquet_encryption_may_be_configured(spark, train, tmp_path):
    setting = "parquet.crypto.factory.class"
    spark.conf.set(setting, "org.apache.parquet.crypto.keytools.PropertiesDrivenCryptoFactory")
    try:
        FrequencyEncoder(inputCol="key", outputCol="out").fit(train).save(str(tmp_path / "model"))
        assert (
            column(FrequencyEncoderModel.load(str(tmp_path / "model")).transform(train))[0] == 0.5
        )
    finally:
        spark.conf.unset(setting)


def test_the_default_output_name_survives_a_save(train, tmp_path):
    model = FrequencyEncoder(inputCol="key").fit(train)
    model.save(str(tmp_path / "model"))
    loaded = FrequencyEncoderModel.load(str(tmp_path / "model"))
    assert loaded.transform(train).columns[-1] == loaded.getOutputCol() == model.getOutputCol()


def test_mapping_and_errors(spark, train):
    model = FrequencyEncoder(inputCol="key", outputCol="out").fit(train)
    assert model.mapping("key").orderBy("category").first() == ("a", 3, 0.5)
    with pytest.raises(Exception, match="'other', which is not an input"):
        model.mapping("other")
    with pytest.raises(Exception, match="'key' has the value 'z'.*handleInvalid"):
        model.transform(spark.createDataFrame([("z",)], ["key"])).collect()
    with pytest.raises(Exception, match="no rows"):
        FrequencyEncoder(inputCol="key").fit(train.limit(0))


def test_a_mean_model_shows_what_it_chose(train):
    model = MeanEncoder(
        inputCol="fold", outputCol="out", labelCol="key", targetType="multiclass"
    ).fit(train)
    assert model.classes == ["a", "b", "c"]
    assert model.fittedSmoothing("fold") == [20]
    assert model.setSmoothing(0).fittedSmoothing("fold") == [0]
    assert list(column(model.transform(train))[0]) == pytest.approx([2 / 3, 1 / 3])


def test_dicts_travel_as_json(spark, train):
    tree = {"key": {"ab": ("a", "b", "unseen"), "c": "c"}}
    encoder = MeanEncoder(inputCol="key", outputCol="out", smoothing=0).setHierarchy(tree)
    assert encoder.getHierarchy()["key"]["ab"] == ["a", "b", "unseen"]
    assert column(encoder.fit(train).transform(spark.createDataFrame([("unseen",)], ["key"]))) == [
        0.4
    ]
    days = [datetime.date(2020, 2, 1), datetime.date(2020, 1, 1)]
    rows = spark.createDataFrame([(days[1], 7)], ["day", "n"])
    lists = {"day": days, "n": np.array([9, 8, 7])}
    model = OrdinalEncoder(inputCols=["day", "n"], outputCol="out", categories=lists).fit(rows)
    assert list(column(model.transform(rows))[0]) == [2, 3]


def test_a_tuner_fits_each_split_on_its_own_rows(spark):
    ids = spark.range(60).selectExpr("id", "id % 2 as label", "int(id % 3) as fold")
    encoder = FrequencyEncoder(inputCols=["id"], outputCol="features", handleInvalid="keep")
    tuned = CrossValidator(
        estimator=Pipeline(stages=[encoder, LinearRegression()]),
        estimatorParamMaps=ParamGridBuilder().addGrid(encoder.normalize, [False]).build(),
        evaluator=RegressionEvaluator(),
        foldCol="fold",
        collectSubModels=True,
    ).fit(ids)
    for fold, (model,) in enumerate(tuned.subModels):
        known = model.stages[0].mapping("id").orderBy("category").collect()
        assert known == [(i, 1, 1) for i in range(60) if i % 3 != fold]


@pytest.mark.classic
@pytest.mark.parametrize("width", [1, 120])
def test_this_spark_lets_parquet_dictionaries_be_read_by_id(spark, tmp_path, width):
    names = [f"c{i}" for i in range(width)]
    keys = [f"string(id % 3) as {name}" for name in names]
    spark.range(0, 90, 1, 1).selectExpr("id", *keys).write.parquet(str(tmp_path / "rows"))
    rows = spark.read.parquet(str(tmp_path / "rows"))
    encoder = FrequencyEncoder(inputCols=names, outputCols=[f"out_{name}" for name in names])
    dictionaries_read = spark._jvm.sparkcat.scan.DictionaryCodes.adopted
    before = dictionaries_read()
    model = encoder.fit(rows)
    assert dictionaries_read() == before + width
    assert [set(row[-width:]) for row in model.transform(rows).collect()] == [{1 / 3}] * 90
    assert dictionaries_read() == before + 2 * width
    assert column(model.transform(rows.where("id % 2 = 0")), "out_c0") == [1 / 3] * 45
    assert dictionaries_read() == before + 2 * width + 1


@pytest.mark.parametrize("width", [1, 120])
def test_this_spark_lets_files_be_coded_a_batch_at_a_time(spark, tmp_path, capsys, width):
    names = [f"c{i}" for i in range(width)]
    keys = [f"string(id div 4) as {name}" for name in names]
    spark.range(0, 9, 1, 1).selectExpr("id", *keys).write.parquet(str(tmp_path / "rows"))
    rows = spark.read.parquet(str(tmp_path / "rows"))
    encoder = FrequencyEncoder(inputCols=names, outputCol="out", normalize=False)
    scored = encoder.fit(rows).transform(rows).orderBy("id")
    scored.explain()
    assert "SparkcatCodes" in capsys.readouterr().out
    assert [list(row.out) for row in scored.collect()] == [[4] * width] * 8 + [[1] * width]
    with pytest.raises(Exception, match="'c0' has the value '2'"):
        encoder.fit(rows.where("id < 8")).transform(rows).collect()
