"""Checks the stated limits, each in a JVM of its own."""

import gc
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

from pyspark.errors import IllegalArgumentException
from pyspark.ml import Pipeline
from pyspark.sql import DataFrame, SparkSession

from contenders import our_stage, outputs
from harness import drain, repeated, start, timed
from out_of_fold import Learner
from sparkcat import FrequencyEncoder, FrequencyEncoderModel, MeanEncoder
from workloads import Workload


def encoder() -> FrequencyEncoder:
    return FrequencyEncoder(inputCol="c0", outputCol="out", normalize=False, handleInvalid="keep")


def distinct(count: int, key: str) -> Workload:
    return Workload(count, (count,), key, "cycle")


def refusal(rows: DataFrame) -> str:
    try:
        encoder().fit(rows)
    except IllegalArgumentException as error:
        return str(error)
    raise AssertionError("fit was not refused")


def life_cycle(rows: DataFrame) -> str:
    """Of a model of rows whose keys are distinct. The fitted and the loaded one share the heap."""
    count = rows.count()
    fit, model = timed(lambda: encoder().fit(rows))
    size = model._java_obj.estimatedSize() / count
    with tempfile.TemporaryDirectory() as folder:
        save = timed(lambda: model.save(f"{folder}/model"))[0]
        load, loaded = timed(lambda: FrequencyEncoderModel.load(f"{folder}/model"))
    score, total = timed(lambda: loaded.transform(rows).selectExpr("sum(out)").first()[0])
    assert total == count
    return (
        f"{count:,} keys: fit {fit:.1f} s, save {save:.1f} s, load {load:.1f} s, "
        f"score {score:.1f} s, {size:.0f} bytes a category"
    )


def largest(count: int, key: str) -> Callable[[SparkSession], str]:
    def check(spark: SparkSession) -> str:
        rows = distinct(count * 105 // 100, key).load(spark)
        seconds = timed(lambda: refusal(rows))[0]
        accepted = life_cycle(rows.where(rows.id < count))
        return f"{key}, {accepted}; 5% more is refused in {seconds:.1f} s"

    return check


def many_partitions(spark: SparkSession) -> str:
    rows = Workload(100_000_000, (200_000,), "int", "cycle", files=500).generate(spark)
    seconds, model = timed(lambda: encoder().fit(rows))
    assert model.mapping("c0").where("count = 500").count() == 200_000
    return f"500 partitions of the same 200,000 keys: fit {seconds:.1f} s"


def too_many_keys(spark: SparkSession) -> str:
    rows = Workload(40_001_000, (40_000_000,), "code", "cycle").load(spark)
    refused, message = timed(lambda: refusal(rows))
    seconds, model = timed(lambda: encoder().setMinCount(2).fit(rows))
    assert model.mapping("c0").count() == 1000
    return f"40M keys: refused in {refused:.1f} s ({message}); with minCount=2, fit {seconds:.1f} s"


def most_frequent(spark: SparkSession) -> str:
    rows = Workload(40_001_000, (40_000_000,), "code", "cycle").load(spark)
    seconds, model = timed(lambda: encoder().setMaxCategories(5_000_000).fit(rows))
    assert model.mapping("c0").selectExpr("count(*)", "sum(count)").first() == (5e6, 5_001_000)
    return f"40M keys with maxCategories=5,000,000: fit {seconds:.1f} s"


def growth(spark: SparkSession) -> str:
    def cost(workload: Workload) -> str:
        rows, named = workload.load(spark), outputs("frequency", workload)
        stage = our_stage("frequency", workload)
        seconds = repeated(
            lambda: [timed(lambda: drain(stage.fit(rows).transform(rows).select(named)))[0]]
        )[0]
        return f"{seconds:.2f} s, {stage.fit(rows)._java_obj.estimatedSize() / 1e6:.1f} MB"

    tenfold = {
        "rows": [Workload(rows) for rows in (10_000_000, 100_000_000)],
        "columns": [Workload(1_000_000, (1000,) * columns) for columns in (30, 300)],
        **{
            f"{key} keys": [distinct(count, key) for count in (300_000, 3_000_000)]
            for key in ("int", "sparse long", "url")
        },
    }
    lines = (f"{name}: {' to '.join(map(cost, pair))}" for name, pair in tenfold.items())
    return "\n  ".join(["ten times the", *lines])


def hundred_fits(spark: SparkSession) -> str:
    rows = Workload(10_000).load(spark).repartition(2)

    def stored() -> int:
        memory = spark._jsc.sc().getExecutorMemoryStatus().head()._2()
        return memory._1() - memory._2()

    seen = []
    for step in range(1, 101):
        drain(encoder().fit(rows).transform(rows))
        drain(MeanEncoder(inputCol="c0").fit(rows).transformTraining(rows))
        if step in (10, 100):
            before = stored()
            # Spark frees a broadcast or a stored RDD once its owner has been collected.
            for _ in range(3):
                gc.collect()
                spark._jvm.System.gc()
                time.sleep(2)
            seen.append(f"after {step} rounds {before:,}, and {stored():,} once collected")
    return f"bytes of broadcasts and blocks: {'; '.join(seen)}"


def wide_training_frame(spark: SparkSession) -> str:
    """The sample differs in each run, so all of its columns are stored."""
    rows = Workload(10_500_000, (9, 200, 5000, 40_000, 250_000), others=43).load(spark)
    rows = rows.repartition(8).sample(0.96, seed=1)
    keys = [f"c{i}" for i in range(5)]
    learner = Learner([*rows.columns, "out"])
    pipeline = Pipeline(stages=[MeanEncoder(inputCols=keys, outputCol="out"), learner])
    seconds = timed(lambda: pipeline.fit(rows))[0]
    return f"10M rows of {len(rows.columns)} columns, stored: {seconds:.0f} s"


def many_encoders(spark: SparkSession) -> str:
    def seconds(rows: DataFrame, count: int) -> str:
        stages = [MeanEncoder(inputCol=f"c{i}", outputCol=f"out{i}") for i in range(count)]
        pipeline = Pipeline(stages=[*stages, Learner([f"out{i}" for i in range(count)])])
        return f"{repeated(lambda: [timed(lambda: pipeline.fit(rows))[0]])[0]:.1f}"

    rows = Workload(1000, (2,) * 30).load(spark)
    alike = rows.selectExpr(*(f"c0 as c{i}" for i in range(30)), "label")
    frames = {"files": rows, "no id": alike, "no id, shuffled": alike.repartition(2)}
    lines = (
        f"{name}: {[seconds(frame, n) for n in (5, 10, 20, 30)]}" for name, frame in frames.items()
    )
    return "\n  ".join(["seconds for 5, 10, 20 and 30 MeanEncoders in a Pipeline", *lines])


CHECKS = {
    "training-frame": ("2g", wide_training_frame),
    "encoders": ("2g", many_encoders),
    "uuids": ("8g", lambda spark: life_cycle(distinct(10_000_000, "uuid").load(spark))),
    "partitions": ("1g", many_partitions),
    "refusal": ("1g", too_many_keys),
    "most-frequent": ("1g", most_frequent),
    "growth": ("2g", growth),
    "leaks": ("1g", hundred_fits),
    "most-1g-int": ("1g", largest(6_000_000, "int")),
    "most-1g-uuid": ("1g", largest(3_200_000, "uuid")),
    "most-4g-int": ("4g", largest(24_000_000, "int")),
    "most-4g-uuid": ("4g", largest(12_800_000, "uuid")),
    "most-8g-int": ("8g", largest(48_000_000, "int")),
    "most-8g-uuid": ("8g", largest(25_000_000, "uuid")),
}

if __name__ == "__main__":
    if len(sys.argv) == 2:
        heap, run = CHECKS[sys.argv[1]]
        with start(heap=heap) as session:
            print(f"{heap} heap, {run(session)}", flush=True)
    else:
        sys.exit(
            max(
                subprocess.call([sys.executable, __file__, name]) for name in sys.argv[1:] or CHECKS
            )
        )
