"""HistoryEncoder against a quadratic oracle, in Spark and without it."""

import datetime as dt
import math
import pickle
import random

import numpy as np
import pyarrow as pa
import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.classification import LogisticRegression
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.tuning import CrossValidator

import history_oracle
from helpers import from_arrow, matrix, served
from sparkcat import HistoryEncoder, HistoryEncoderModel, local
from test_random_plans import settings

# The night when New York's clocks go back.
START = dt.datetime(2024, 11, 3, 3, tzinfo=dt.timezone.utc)
CLOCKS = {
    "timestamp": (lambda t: START + dt.timedelta(seconds=t), 600, " seconds"),
    "number": (lambda t: t - 40, 0.25, ""),
    "date": (lambda t: START.date() + dt.timedelta(seconds=t), 86400, " seconds"),
    "wall clock": (lambda t: START.replace(tzinfo=None) + dt.timedelta(seconds=t), 600, " seconds"),
}


class Case:
    """Random events with ties, nulls and a gap of thousands of half-lives, and their values."""

    def __init__(self, spark, seed, size=90):
        rng = self.rng = random.Random(seed)
        as_time, step, unit = list(CLOCKS.values())[seed % len(CLOCKS)]
        delay, smoothing = step * rng.choice([0, 1, 7, 40]), rng.choice([0, 2.5])
        lives, self.rows, t = [step, 9 * step, math.inf], [], 0
        for i in range(size):
            t += step * (5000 if i == size // 3 else rng.choice([0, 0, 1, 1, 3]))
            self.rows.append(
                {
                    "id": i,
                    "t": t,
                    "time": as_time(t),
                    "key": rng.choice([None, "a", "b", f"k{rng.randrange(1 + i // 9)}"]),
                    "n": rng.choice([None, 1, 2]),
                    "label": rng.choice([None, True, False]),
                    "x": rng.choice([None, rng.gauss(5, 1)]),
                }
            )
        self.table = pa.Table.from_pylist(self.rows)
        self.frame = from_arrow(spark, self.table.take(rng.sample(range(size), size))).repartition(
            3
        )
        self.stage = HistoryEncoder(
            inputCols=["key", ("n", "key")],
            outputCol="out",
            timeCol="time",
            halfLives=[f"{step}{unit}", f"{9 * step}{unit}", "inf"],
            labelCol="label",
            labelDelay=f"{delay}{unit}",
            valueCols=["x"],
            smoothing=smoothing,
            maxGap="inf",
        )
        means = [("label", delay), ("x", 0)]
        self.expected = np.array(
            [
                history_oracle.values(
                    r, self.rows, [["key"], ["n", "key"]], lives, means, smoothing
                )
                for r in self.rows
            ]
        )

    def part(self, start, end=10**6):
        return self.frame.where(f"id >= {start} and id < {end}")

    def check(self, scored, start=0, end=None):
        found = matrix(scored.orderBy("id")) if hasattr(scored, "orderBy") else scored
        np.testing.assert_allclose(found, self.expected[start:end], rtol=1e-9, atol=1e-12)


def check_cuts(spark, seed, folder):
    case = Case(spark, seed)
    first, second = sorted(case.rng.sample(range(5, 85), 2))
    with settings(spark, {"spark.sql.session.timeZone": "America/New_York"}):
        model = case.stage.fit(case.part(0, first))
        case.check(model.transform(case.part(0, first)), 0, first)
        case.check(model.transform(case.part(first)), first)
        model.update(case.part(first, second)).save(str(folder / "model"))
    model = HistoryEncoderModel.load(str(folder / "model"))
    case.check(model.transform(case.part(second)), second)
    case.check(model.update(case.part(second)).transformTraining(case.frame))
    scored = local.load(folder / "model").transform(
        case.table.slice(second).sort_by([("id", "descending")])
    )
    case.check(scored["out"].to_pylist()[::-1], second)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow_on_connect) for n in (1, 2, 3))]
)
def test_any_cut_equals_the_oracle(spark, seed, tmp_path):
    check_cuts(spark, seed, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4, 43))
def test_many_more_cuts(spark, seed, tmp_path):
    check_cuts(spark, seed, tmp_path)


@pytest.mark.slow_on_connect
def test_a_tracker_scores_records_takes_labels_and_is_saved(spark, tmp_path):
    case = Case(spark, 4)
    assembler = VectorAssembler(inputCols=["out"], outputCol="features")
    model = served(Pipeline(stages=[case.stage, assembler]).fit(case.part(0, 40)), tmp_path)
    tracker, found = pickle.loads(pickle.dumps(model)).live(), []
    for row in case.rows[40:]:
        if row["id"] == 70:
            tracker.save(tmp_path / "state")
            tracker = model.live(local.load(tmp_path / "state"))
        event = row | {"label": None}
        found.append(tracker.score(event)["features"])
        tracker.record(event)
        tracker.label(event, row["label"])
    case.check(found, 40)
    case.check(HistoryEncoderModel.load(str(tmp_path / "state")).transform(case.part(70)), 70)
    case.check([model.transform_row(case.rows[40])["out"]], 40, 41)
    with pytest.raises(ValueError, match="'time'.*see its future"):
        tracker.score(case.rows[41])
    with pytest.raises(FileExistsError):
        tracker.save(tmp_path / "state")


def events(spark, times, labelled=True):
    rows = [(t, "a", i % 2 if labelled else None) for i, t in enumerate(times)]
    return spark.createDataFrame(rows, "time double, key string, label int")


def encoder(**params):
    usual = {"timeCol": "time", "halfLives": [2], "labelCol": "label", "labelDelay": 1}
    return HistoryEncoder(inputCols=["key"], outputCol="features", **usual | params)


def test_trains_in_a_pipeline_that_saves(spark, tmp_path):
    rows = events(spark, map(float, range(60)))
    stage = encoder(labelDelay=0, halfLives=[0.2], smoothing=0)
    Pipeline(stages=[stage, LogisticRegression(maxIter=5)]).fit(rows).save(str(tmp_path / "model"))
    model, later = PipelineModel.load(str(tmp_path / "model")), events(spark, [60.0, 61.0])
    assert matrix(
        model.transform(later).select(later.time, "prediction"), "prediction"
    ).tolist() == [[0], [1]]
    assert model.stages[0].featureNames() == ["key_since", "key_count_0.2", "key_label_0.2"]
    assert model.stages[0].describe().first()[:4] == ("key", 2, 1, "59.0")
    assert model.transform(later.limit(0)).count() == 0


@pytest.mark.slow_on_connect
def test_refusals(spark, tmp_path):
    rows = events(spark, [0.0, 1.0, 4.0, 5.0, 6.0])
    dated = rows.selectExpr("date_from_unix_date(int(time)) as time", "key", "label")
    for params, frame, error in (
        ({"labelDelay": None}, rows, "needs a finite labelDelay"),
        ({"halfLives": None}, rows, "needs halfLives"),
        ({"halfLives": ["1 day"]}, rows, "a plain number"),
        ({"halfLives": ["1 month"]}, dated, "days or weeks"),
        ({"valueCols": ["label"]}, rows, "before labelDelay"),
        ({"timeCol": "key"}, rows, "Cast it to a timestamp"),
        ({"maxModelBytes": 100}, rows, "maxModelBytes.*shorten labelDelay"),
        ({}, events(spark, [1.0, None]), "'time' has a null.*Fill or filter"),
    ):
        with pytest.raises(Exception, match=error):
            encoder(**params).fit(frame)
    model = encoder().fit(rows)
    stale = events(spark, [8.0, 11.0, 14.0], labelled=False)
    for call, frame, error in (
        (model.transform, rows.limit(3), "seen that row's future. Split by time"),
        (model.transform, rows.drop("label"), "with their labels"),
        (model.transformTraining, events(spark, [7.0]), "Use transform"),
        (model.update, events(spark, [5.0]), "only later rows"),
        (model.update(stale).update, stale, "count them twice"),
        (model.transform, events(spark, [12.5]), "earlier event came 6.5.*maxGap is 6.0.*update"),
        (model.transform, stale, "usable label came 7.0.*their labels"),
        (
            model.transform,
            spark.readStream.schema(rows.schema).parquet(str(tmp_path)),
            "foreachBatch",
        ),
        (model.transform, dated, "was double in fit"),
    ):
        with pytest.raises(Exception, match=error):
            call(frame).collect()
    with pytest.raises(ValueError, match="usable label came 7.*maxGap is 6"):
        served(model, tmp_path).transform(stale.toPandas())
    tracker = served(model, tmp_path).live()
    with pytest.raises(ValueError, match="maxGap"):
        tracker.record({"time": 7000, "key": "a"})
    assert tracker.score({"time": 7, "key": "a"})["features"][0] == math.log(2)
    assert model.setMaxGap(7).transform(stale.drop("label")).count() == 3
    pipeline = Pipeline(stages=[encoder(), LogisticRegression(maxIter=1)])
    tuner = CrossValidator(
        estimator=pipeline, estimatorParamMaps=[{}], evaluator=BinaryClassificationEvaluator()
    )
    with pytest.raises(Exception, match="CrossValidator"):
        tuner.fit(events(spark, map(float, range(40))))
