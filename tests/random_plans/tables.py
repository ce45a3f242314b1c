"""A random table, and the sources that Spark reads it from."""

import pyarrow as pa

from helpers import from_arrow

SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "text": pa.string(),
        "era": pa.string(),
        "n": pa.int32(),
        "divisor": pa.int32(),
        "age": pa.string(),
        "flag": pa.bool_(),
        "x": pa.float64(),
        "y": pa.int32(),
        "place": pa.struct({"city": pa.string(), "zip": pa.int64()}),
        "part": pa.int32(),
    }
)


def random_rows(rng):
    """`era` follows `id`, so rows that a plan drops have keys that the others lack."""
    nulls, size = rng.choice([0, 0.1, 0.4]), rng.choice([60, 300, 900])

    def skewed(most):
        return int(most ** rng.random())

    def maybe(value):
        return None if rng.random() < nulls else value

    return [
        {
            "id": i,
            "text": maybe("é" * (skewed(4) - 1) + str(skewed(size))),
            "era": f"e{i * 12 // size}",
            "n": maybe(skewed(200) - 3),
            "divisor": rng.randrange(4),
            "age": rng.choice(["NA", str(rng.randrange(90)), str(rng.randrange(90))]),
            "flag": maybe(rng.random() < 0.3),
            "x": maybe(rng.randrange(-40, 40) / 8),
            "y": maybe(rng.randrange(2)),
            "place": maybe({"city": maybe(f"c{skewed(9)}"), "zip": maybe(skewed(30) << 33)}),
            "part": rng.randrange(3),
        }
        for i in range(size)
    ]


def frame_of(spark, rows):
    return from_arrow(spark, pa.Table.from_pylist(rows, SCHEMA))


def files(kind, partitioned=False, **options):
    def source(spark, rows, path):
        writer = frame_of(spark, rows).write.options(**options)
        writer.save(path, kind, partitionBy="part" if partitioned else None)
        return lambda: spark.read.load(path, kind)

    return source


def csv(spark, rows, path):
    flat = frame_of(spark, rows).selectExpr("*", "place.*", "isnotnull(place) as placed")
    flat = flat.drop("place")
    flat.write.csv(path)
    place = "if(placed, struct(city, zip), null) as place"
    columns = [place if name == "place" else name for name in SCHEMA.names]
    return lambda: spark.read.csv(path, flat.schema).selectExpr(*columns)


def cached(spark, rows, path):
    frame = files("parquet")(spark, rows, path)().cache()
    return lambda: frame


def in_memory(spark, rows, path):
    return lambda: frame_of(spark, rows)


def with_deleted_rows(create):
    """A table that also held other rows, each with keys of its own, until they were deleted."""

    def source(spark, rows, path):
        ghosts = [row | {"id": -1 - row["id"], "text": "gone", "era": "gone"} for row in rows[::3]]
        mixed = sorted(rows + ghosts, key=lambda row: abs(row["id"]))
        name = create(spark, frame_of(spark, mixed).withColumnRenamed("text", "old"), path)
        spark.sql(f"alter table {name} rename column old to text")
        spark.sql(f"delete from {name} where id < 0")
        return lambda: spark.table(name)

    return source


def delta(spark, frame, path):
    options = {"delta.enableDeletionVectors": "true", "delta.columnMapping.mode": "name"}
    frame.write.options(**options).save(path, "delta")
    return f"delta.`{path}`"


def iceberg(spark, frame, path):
    name = f"iceberg.tests.t{abs(hash(path))}"
    writer = frame.writeTo(name).using("iceberg").partitionedBy("part")
    writer.tableProperty("write.delete.mode", "merge-on-read").create()
    return name


SMALL_PAGES = {"parquet.block.size": 4000, "parquet.page.row.count.limit": 40}
SOURCES = {
    "parquet": files("parquet"),
    "parquet without dictionaries": files("parquet", **{"parquet.enable.dictionary": "false"}),
    "orc": files("orc"),
    "parquet whose dictionaries fill": files(
        "parquet", **SMALL_PAGES, **{"parquet.dictionary.page.size": 150}
    ),
    "csv": csv,
    "partitioned": files("parquet", partitioned=True, **SMALL_PAGES),
    "cached": cached,
    "memory": in_memory,
}
LAKE_SOURCES = {"delta": with_deleted_rows(delta), "iceberg": with_deleted_rows(iceberg)}
