"""The inputs of the speed benchmark: workload W, and cells that each vary one thing of a base."""

import hashlib
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

DATA = Path(__file__).resolve().parent.parent / "target/bench-data"

DRAWS = {
    "log": "bigint(pow({size} + 1, rand({seed}))) - 1",
    "uniform": "bigint(rand({seed}) * {size})",
    "one hot key": "if(rand({seed} + 1000) < 0.9, 0, bigint(rand({seed}) * {size}))",
    "cycle": "id % {size}",
}
KEYS = {
    "int": "int({n})",
    "sparse long": "{n} * 1048576",
    "code": "lpad(hex({n} * 2654435761 % 4294967296), 8, '0')",
    "uuid": "concat(md5(string({n})), '-abc')",
    "url": "concat('https://shop.example/catalog/products/by-category/item?id=', {n})",
}


@dataclass(frozen=True)
class Workload:
    rows: int = 1_000_000
    categories: tuple[int, ...] = (10_000,) * 4
    key: str = "code"
    skew: str = "log"
    files: int = 8
    source: str = "parquet"
    combined: bool = False
    keep_inputs: bool = False

    @property
    def columns(self) -> list[str]:
        return [f"c{i}" for i in range(len(self.categories))]

    @property
    def inputs(self) -> list[list[str]]:
        """The columns of each feature."""
        width = 2 if self.combined else 1
        return [self.columns[i : i + width] for i in range(0, len(self.columns), width)]

    @property
    def format(self) -> str:
        return "csv" if self.source == "csv" else "parquet"

    @property
    def path(self) -> Path:
        return (
            DATA / hashlib.sha256(repr((astuple(self)[:5], self.format)).encode()).hexdigest()[:12]
        )

    def generate(self, spark: SparkSession) -> DataFrame:
        drawn = [
            f"{DRAWS[self.skew].format(size=size, seed=seed * 10_000)} as {name}"
            for seed, (name, size) in enumerate(zip(self.columns, self.categories, strict=True))
        ]
        keys = [f"{KEYS[self.key].format(n=name)} as {name}" for name in self.columns]
        label = "double(rand(-1) < 0.2 + c0 % 5 / 10) as label"
        return (
            spark.range(0, self.rows, 1, self.files)
            .selectExpr("id", *drawn)
            .selectExpr("id", *keys, label)
        )

    def load(self, spark: SparkSession) -> DataFrame:
        generated = self.generate(spark)
        if not (self.path / "_SUCCESS").exists():
            generated.write.format(self.format).mode("overwrite").save(str(self.path))
        # Spark packs small files together, unless opening one is said to cost a whole partition.
        spark.conf.set("spark.sql.files.openCostInBytes", "128m" if self.files > 8 else "4m")
        rows = spark.read.format(self.format).schema(generated.schema).load(str(self.path))
        if self.source == "cached":
            rows.cache().count()
        if self.source == "filter":
            return rows.where("id % 10 < 7")
        if self.source == "join":
            others = spark.range(700).selectExpr("id as other")
            return rows.join(others, rows.id % 1000 == others.other).drop("other")
        return rows


_W = Workload(10_000_000, (10, 100, 1000, 1000, 10_000, 10_000, 100_000, 1_000_000))
W = {
    "small": Workload(rows=10_000),
    "W ints": replace(_W, key="int"),
    "W strings": _W,
    "W six strings": replace(_W, categories=_W.categories[:6]),
}

MATRIX = {
    "base": Workload(),
    **{f"rows {n:,}": Workload(rows=n) for n in (1000, 100_000, 10_000_000, 100_000_000)},
    **{f"categories {n:,}": Workload(categories=(n,) * 4) for n in (10, 1_000_000)},
    "categories 10,000,000": Workload(10_000_000, (10_000_000,), skew="cycle"),
    "columns 1": Workload(categories=(10_000,)),
    **{f"columns {n}": Workload(100_000, (1000,) * n) for n in (30, 90, 300)},
    **{f"skew {skew}": Workload(skew=skew) for skew in ("uniform", "one hot key")},
    **{f"key {key}": Workload(key=key) for key in ("int", "sparse long", "uuid", "url")},
    "key combination": Workload(categories=(300,) * 4, combined=True),
    **{f"source {s}": Workload(source=s) for s in ("cached", "csv", "filter", "join")},
    **{f"partitions {n:,}": Workload(files=n) for n in (200, 2000)},
    "inputs kept": Workload(keep_inputs=True),
}

WORKLOADS = {
    **W,
    **MATRIX,
    "small ints": Workload(rows=10_000, key="int"),
    "columns 300, ints": replace(MATRIX["columns 300"], key="int"),
}
