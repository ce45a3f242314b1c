"""Holds out-of-fold values against an oracle, where the encoder draws the folds itself.

Each observation has a label of its own, so the prior that a unique key gets names its fold.
"""

from collections import defaultdict

import numpy as np
from pyspark.ml import Pipeline

import sparkcat
from helpers import Probe
from random_plans.stages import means

INPUTS = ["k0", "(k1, k2)"]


def check(rng, frame, rows):
    others = rng.choice([[], ["id"], ["x", "n", "place"], ["id", "x", "text", "era", "part"]])
    frame = frame.selectExpr("k0", "k1", "k2", "id as unique", "sqrt(id + 2) as label", *others)
    stage = sparkcat.MeanEncoder(
        inputCols=["unique", *INPUTS],
        outputCols=["prior", "out0", "out1"],
        targetType="continuous",
        smoothing=2,
        numFolds=rng.choice([2, 3, 5]),
        seed=rng.randrange(100),
    )
    in_pipeline = rng.random() < 0.5
    print("  drawn folds", others, stage.getNumFolds(), "in a Pipeline" * in_pipeline)
    found = []

    def collect(encoded):
        found.extend(row.asDict() for row in encoded.collect())

    if in_pipeline:
        Pipeline(stages=[stage, Probe(collect)]).fit(frame)
    else:
        collect(stage.fit(frame).transformTraining(frame))
    assert sorted(row["unique"] for row in found) == sorted(row["id"] for row in rows)
    # Copies that no column shows may be in several folds, and then no key is unique.
    if len({row["id"] for row in rows}) < len(rows) and "id" not in others:
        return
    folds = defaultdict(list)
    for row in found:
        folds[round(row["prior"], 9)].append(row)
    assert 2 <= len(folds) <= stage.getNumFolds()
    for prior, own in folds.items():
        rest = [row for row in found if round(row["prior"], 9) != prior]
        score = means({"inputCols": ["unique", *INPUTS], "handleInvalid": "keep"}, rest)
        actual = [[row["prior"], row["out0"], row["out1"]] for row in own]
        np.testing.assert_allclose(actual, list(map(score, own)), atol=1e-8)
