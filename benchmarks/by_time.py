"""Held-out AUC of LightGBM on flights of October to December, for each kind of encoder."""

import lightgbm
import pandas as pd
from sklearn.metrics import roc_auc_score

import sparkcat
from harness import start
from tables import LIGHTGBM, arrays, frame_of

from flights import read_flights  # isort: skip

KEYS = ["carrier", "tailnum", "flight", "origin", "dest", "hour"]
# Flights of one day share their weather and their past, so fine trees learn the days by heart.
COARSE = LIGHTGBM | {"min_child_samples": 3000}


def main() -> None:
    flights = read_flights()
    time = pd.to_datetime(flights.time_hour) + pd.to_timedelta(flights.minute, "min")
    table = flights[["month", "day", *KEYS]].assign(time=time, label=(flights.arr_delay > 15) * 1.0)
    with start(more={"spark.sql.execution.arrow.pyspark.enabled": "true"}) as spark:
        train, test = (
            frame_of(spark, table[table.month <= 9]),
            frame_of(spark, table[table.month > 9]),
        )
        stages = {
            f"{kind.__name__}, folds by month, {name}": kind(
                inputCols=keys, outputCol="features", foldCol="month"
            )
            for name, keys in (("six keys", KEYS), ("with the day", [*KEYS, "day"]))
            for kind in (sparkcat.MeanEncoder, sparkcat.TableEncoder)
        }
        stages["HistoryEncoder, six keys"] = sparkcat.HistoryEncoder(
            inputCols=KEYS,
            outputCol="features",
            timeCol="time",
            halfLives=["3 hours", "1 day", "7 days", "30 days"],
            labelCol="label",
            labelDelay="6 hours",
            smoothing=1,
        )
        for name, stage in stages.items():
            model = stage.fit(train)
            (known, labels), (new, held_out) = (
                arrays(model.transformTraining(train)),
                arrays(model.transform(test)),
            )
            for kind, settings in ("fine", LIGHTGBM), ("coarse", COARSE):
                trees = lightgbm.LGBMClassifier(**settings).fit(known, labels.label)
                auc = roc_auc_score(held_out.label, trees.predict_proba(new)[:, 1])
                print(f"{name}, {kind} trees: {auc:.4f}", flush=True)


if __name__ == "__main__":
    main()
