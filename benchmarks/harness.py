"""Sessions and timing for the benchmarks."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))

import sessions  # noqa: E402


@contextmanager
def start(connect: bool = False, heap: str = "8g") -> Iterator[SparkSession]:
    conf = {
        "spark.master": "local[2]",
        "spark.driver.memory": heap,
        # The default of 200 would slow the baselines down.
        "spark.sql.shuffle.partitions": "2",
    }
    if connect:
        with (
            tempfile.TemporaryDirectory() as folder,
            sessions.connect_server(Path(folder), conf=conf) as url,
            sessions.session(url) as spark,
        ):
            yield spark
    else:
        with sessions.session(conf=conf) as spark:
            yield spark


def drain(frame: DataFrame) -> None:
    frame.write.format("noop").mode("overwrite").save()


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def repeated(run: Callable[[], list[float]], seconds: float = 6) -> list[float]:
    """Medians over the later half of up to 8 runs. One that takes over 3 x `seconds` runs once."""
    runs = [run()]
    while len(runs) < 8 and sum(map(sum, runs)) < (3 * seconds if len(runs) == 1 else seconds):
        runs.append(run())
    return [statistics.median(times) for times in zip(*runs[len(runs) // 2 :], strict=True)]
