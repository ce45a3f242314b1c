"""Checks the stated limits, each in a JVM of its own."""

import gc
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

from pyspark.errors import IllegalArgumentException
from pyspark.sql import DataFrame, SparkSession

from harness import drain, start, timed
from sparkcat import FrequencyEncoder, FrequencyEncoderModel, MeanEncoder
from workloads import Workload


def encoder() -> FrequencyEncoder:
    return FrequencyEncoder(inputCol="c0", outputCol="out", normalize=False, handleInvalid="keep")


def distinct(spark: SparkSession, count: int, key: str) -> DataFrame:
    return Workload(count, (count,), key, "cycle").load(spark)


def refusal(rows: DataFrame) -> str:
    try:
        encoder().fit(rows)
    except IllegalArgumentException as error:
        return str(error)
    raise AssertionError("fit was not refused")


def life_cycle(count: int, key: str) -> Callable[[SparkSession], str]:
    def check(spark: SparkSession) -> str:
        rows = distinct(spark, count, key)
        fit, model = timed(lambda: encoder().fit(rows))
        size = model._java_obj.estimatedSize() / count
        with tempfile.TemporaryDirectory() as folder:
            save = timed(lambda: model.save(f"{folder}/model"))[0]
            load, loaded = timed(lambda: FrequencyEncoderModel.load(f"{folder}/model"))
        score, total = timed(lambda: loaded.transform(rows).selectExpr("sum(out)").first()[0])
        assert total == count
        return (
            f"{count:,} {key} keys: fit {fit:.1f} s, save {save:.1f} s, load {load:.1f} s, "
            f"score {score:.1f} s, {size:.0f} bytes a category"
        )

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


def growth(spark: SparkSession) -> str:
    def seconds(rows: DataFrame) -> float:
        return min(timed(lambda: drain(encoder().fit(rows).transform(rows)))[0] for _ in range(3))

    return "; ".join(
        f"{key}: 300,000 keys {seconds(distinct(spark, 300_000, key)):.2f} s, "
        f"3,000,000 keys {seconds(distinct(spark, 3_000_000, key)):.2f} s"
        for key in ("sparse long", "url")
    )


def hundred_fits(spark: SparkSession) -> str:
    rows = Workload(10_000).load(spark).repartition(2)
    jvm, stored = spark._jvm, []
    for step in range(1, 101):
        drain(encoder().fit(rows).transform(rows))
        drain(MeanEncoder(inputCol="c0").fit(rows).transformTraining(rows))
        if step in (10, 100):
            # Spark frees a broadcast or a stored RDD once its owner has been collected.
            for _ in range(3):
                gc.collect()
                jvm.System.gc()
                time.sleep(2)
            memory = spark._jsc.sc().getExecutorMemoryStatus().head()._2()
            stored.append(memory._1() - memory._2())
    return f"bytes of blocks after 10 and after 100 rounds of fit and transform: {stored}"


CHECKS = {
    "uuids": ("8g", life_cycle(10_000_000, "uuid")),
    "partitions": ("1g", many_partitions),
    "refusal": ("1g", too_many_keys),
    "growth": ("8g", growth),
    "leaks": ("1g", hundred_fits),
    "most-1g-int": ("1g", life_cycle(5_900_000, "int")),
    "most-1g-uuid": ("1g", life_cycle(3_100_000, "uuid")),
    "most-4g-int": ("4g", life_cycle(24_000_000, "int")),
    "most-4g-uuid": ("4g", life_cycle(12_500_000, "uuid")),
    "most-8g-uuid": ("8g", life_cycle(25_000_000, "uuid")),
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
