"""Held-out quality of each library's default target encoder, for a linear model and for trees."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import category_encoders
import numpy as np
import pandas as pd
from pyspark.ml import Pipeline
from pyspark.sql import SparkSession
from sklearn import ensemble, linear_model, metrics, model_selection, pipeline, preprocessing

import sparkcat
from contenders import target_encoding
from harness import start

from flights import read_flights  # isort: skip

# The keys, the label, and what groups the rows that a split must keep together.
Table = tuple[pd.DataFrame, pd.Series, Any]
Encoder = Callable[[pd.DataFrame, pd.Series, pd.DataFrame], tuple[Any, Any]]


def tables(folder: Path | None) -> Iterator[tuple[str, Table]]:
    flights = read_flights()
    keys = flights[["carrier", "tailnum", "flight", "origin", "dest", "hour"]]
    yield "flights, over 15 minutes late", (keys, flights.arr_delay > 15, flights.index)
    yield "flights, over 150 minutes late", (keys, flights.arr_delay > 150, flights.index)
    yield "flights, delay (R2)", (keys, flights.arr_delay, flights.index)
    if folder:
        diabetes = pd.read_csv(folder / "diabetes.csv.gz", dtype=str)
        # Not patient_nbr: that a patient has a later visit is the label.
        wide = ["diag_1", "diag_2", "diag_3", "medical_specialty", "payer_code"]
        keys = diabetes[[*wide, "discharge_disposition_id", "admission_source_id", "age"]]
        yield "diabetes, readmitted", (keys, diabetes.readmitted != "NO", diabetes.patient_nbr)
        yield "diabetes, within 30 days", (keys, diabetes.readmitted == "<30", diabetes.patient_nbr)
        adult = pd.read_csv(folder / "adult.csv.gz")
        yield (
            "adult",
            (
                adult.select_dtypes("object").drop(columns="target"),
                adult.target.str.contains(">"),
                adult.index,
            ),
        )


def kind(label: pd.Series) -> str:
    return "binary" if label.dtype == bool else "continuous"


def on_spark(
    spark: SparkSession, ours: bool, train: pd.DataFrame, label: pd.Series, test: pd.DataFrame
) -> tuple[Any, Any]:
    columns, named = list(train), [f"{name}_out" for name in train]
    stages = (
        [sparkcat.MeanEncoder(inputCols=columns, outputCols=named)]
        if ours
        else target_encoding(columns, named)
    )
    stages[-1].setTargetType(kind(label))
    fitting = spark.createDataFrame(train.assign(label=label * 1.0))
    model = Pipeline(stages=stages).fit(fitting)
    encoded = (
        sparkcat.transformTraining(model, fitting),
        model.transform(spark.createDataFrame(test)),
    )
    return tuple(frame.select(named).toPandas() for frame in encoded)


def scikit_learn(train: pd.DataFrame, label: pd.Series, test: pd.DataFrame) -> tuple[Any, Any]:
    encoder = preprocessing.TargetEncoder(target_type=kind(label))
    return encoder.fit_transform(train, label), encoder.transform(test)


def with_category_encoders(
    train: pd.DataFrame, label: pd.Series, test: pd.DataFrame
) -> tuple[Any, Any]:
    encoder = category_encoders.TargetEncoder(cols=list(train))
    return encoder.fit_transform(train, label * 1.0), encoder.transform(test)


def scores(encode: Encoder, table: Table, seed: int) -> list[float]:
    np.random.seed(seed)
    keys, label, groups = table
    splitter = model_selection.GroupShuffleSplit(test_size=0.3, random_state=seed)
    parts = next(splitter.split(keys, groups=groups))
    train, test = (keys.astype(str).iloc[part] for part in parts)
    known, held_out = (label.iloc[part] for part in parts)
    train, test = encode(train, known, test)
    if kind(label) == "binary":
        models = (
            linear_model.LogisticRegression(),
            ensemble.HistGradientBoostingClassifier(random_state=seed),
        )
    else:
        models = linear_model.Ridge(), ensemble.HistGradientBoostingRegressor(random_state=seed)
    score = metrics.get_scorer("roc_auc" if kind(label) == "binary" else "r2")
    fitted = (
        pipeline.make_pipeline(preprocessing.StandardScaler(), m).fit(train, known) for m in models
    )
    return [score(model, test, held_out) for model in fitted]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with diabetes.csv.gz and adult.csv.gz")
    parser.add_argument("--splits", type=int, default=2)
    options = parser.parse_args()
    with start() as spark:
        spark.conf.set("spark.sql.execution.arrow.pyspark.enabled", "true")
        encoders = {
            "sparkcat": partial(on_spark, spark, True),
            "scikit-learn": scikit_learn,
            "category_encoders": with_category_encoders,
            "Spark": partial(on_spark, spark, False),
        }
        print(f"| table | model | {' | '.join(encoders)} |\n" + "|---" * 6 + "|")
        rows = []
        for name, table in tables(options.data):
            means = [
                np.mean([scores(e, table, s) for s in range(options.splits)], axis=0)
                for e in encoders.values()
            ]
            for model, row in zip(["linear", "trees"], np.transpose(means), strict=True):
                if kind(table[1]) == "binary":
                    rows.append(row)
                print(f"| {name} | {model} | {' | '.join(f'{x:.4f}' for x in row)} |", flush=True)
        print(f"| mean AUC | | {' | '.join(f'{x:.4f}' for x in np.mean(rows, axis=0))} |")


if __name__ == "__main__":
    main()
