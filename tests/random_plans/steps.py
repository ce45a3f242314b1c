"""Steps of a plan. Each takes a frame and its rows as dicts, and changes both alike."""

from collections import Counter

from pyspark.sql import functions as F


def known(function, *values):
    return None if None in values else function(*values)


def within(row, field):
    return row["place"] and row["place"][field]


KEYS = {
    "text": lambda r: r["text"],
    "era": lambda r: r["era"],
    "n": lambda r: r["n"],
    "x": lambda r: r["x"],
    "flag": lambda r: r["flag"],
    "part": lambda r: r["part"],
    "isnull(text)": lambda r: r["text"] is None,
    "isnull(flag)": lambda r: r["flag"] is None,
    "isnotnull(n)": lambda r: r["n"] is not None,
    "not flag": lambda r: known(lambda flag: not flag, r["flag"]),
    "cast(n as string)": lambda r: known(str, r["n"]),
    "cast(n as long)": lambda r: r["n"],
    "try_cast(age as int)": lambda r: None if r["age"] == "NA" else int(r["age"]),
    "if(flag, text, era)": lambda r: r["text"] if r["flag"] else r["era"],
    "coalesce(text, 'none')": lambda r: r["text"] or "none",
    "case when divisor > 0 then n div divisor end": lambda r: known(
        lambda n, divisor: int(n / divisor), r["n"], r["divisor"] or None
    ),
    "place.city": lambda r: within(r, "city"),
    "place.zip": lambda r: within(r, "zip"),
}
NUMBERS = {
    "x": KEYS["x"],
    "n": KEYS["n"],
    "id": lambda r: r["id"],
    "int(isnull(x))": lambda r: int(r["x"] is None),
    "if(flag, x, n)": lambda r: known(float, r["x"] if r["flag"] else r["n"]),
}
LABELS = {
    "y": lambda r: r["y"],
    "flag": KEYS["flag"],
    "isnull(flag)": KEYS["isnull(flag)"],
    "isnull(text)": KEYS["isnull(text)"],
    "x > 0": lambda r: known(lambda x: x > 0, r["x"]),
}
CONDITIONS = {
    "age <> 'NA' and cast(age as int) between 18 and 65": lambda r: (
        r["age"] != "NA" and 18 <= int(r["age"]) <= 65
    ),
    "divisor <> 0 and id / divisor > 5 and id / divisor < 200": lambda r: (
        r["divisor"] != 0 and 5 < r["id"] / r["divisor"] < 200
    ),
    "part <> 1": lambda r: r["part"] != 1,
    "era < 'e5'": lambda r: r["era"] < "e5",
    "id % 10 = 3": lambda r: r["id"] % 10 == 3,
    "text is not null or flag": lambda r: r["text"] is not None or r["flag"],
}


def where(rng, frame, rows):
    condition = rng.choice(list(CONDITIONS))
    return frame.where(condition), list(filter(CONDITIONS[condition], rows)), condition


def hinted(rng, frame):
    hint = rng.choice(["broadcast", "broadcast", "merge", "shuffle_hash"])
    return frame.hint(hint), hint


def join_on_id(rng, frame, rows):
    """The other table has the ids below `end`, each of them `copies` times."""
    end, copies = rng.choice([40, 200]), rng.choice([1, 2])
    kind = rng.choice(["inner", "inner", "left", "semi", "anti"])
    ids = frame.sparkSession.range(end * copies).selectExpr(f"id div {copies} as id")
    other, hint = hinted(rng, ids)
    times = {"inner": (copies, 0), "left": (copies, 1), "semi": (1, 0), "anti": (0, 1)}[kind]
    joined = [row for row in rows for _ in range(times[row["id"] >= end])]
    if kind == "inner" and rng.random() < 0.3:
        return other.join(frame, "id"), joined, f"{hint} join from the right, {end} x {copies}"
    return frame.join(other, "id", kind), joined, f"{hint} {kind} join, {end} x {copies}"


def union(rng, frame, rows):
    return frame.union(frame.where("id < 30")), rows + [r for r in rows if r["id"] < 30], "union"


def limit(rng, frame, rows):
    """Rows of one id are equal, so ties do not matter."""
    ordered, half = sorted(rows, key=lambda row: row["id"]), len(rows) // 2
    if rng.random() < 0.5:
        return frame.orderBy("id").limit(half), ordered[:half], "limit"
    return frame.orderBy("id").offset(half), ordered[half:], "offset"


def window(rng, frame, rows):
    ranked = frame.selectExpr("*", "dense_rank() over (partition by part order by id) as rank")
    ids = [sorted({r["id"] for r in rows if r["part"] == part})[:25] for part in range(3)]
    kept = [row for row in rows if row["id"] in ids[row["part"]]]
    return ranked.where("rank <= 25").drop("rank"), kept, "window"


def explode(rng, frame, rows):
    copies = F.explode(F.expr("array_repeat(0, if(id < 45, divisor, 0))")).alias("copy")
    copied = [row for row in rows if row["id"] < 45 for _ in range(row["divisor"])]
    return frame.select("*", copies).drop("copy"), copied, "explode"


def repartition(rng, frame, rows):
    if rng.random() < 0.5:
        return frame.coalesce(1), rows, "coalesce"
    return frame.repartition(3), rows, "repartition"


def join_on_key(rng, frame, rows):
    """The other table has some of the keys of k0, and one that fit never saw."""
    present = sorted({row["k0"] for row in rows} - {None})
    kind = frame.schema["k0"].dataType.simpleString()
    strangers = {"string": ["stranger"], "boolean": [True, False], "double": [0.01]}
    keys = [*present[::2], *strangers.get(kind, [9999])]
    other, hint = hinted(
        rng, frame.sparkSession.createDataFrame([(k,) for k in keys], f"k0 {kind}")
    )
    times = Counter(keys)
    joined = [row for row in rows for _ in range(times[row["k0"]])]
    return frame.join(other, "k0"), joined, f"{hint} join on k0"


ANY_STEP = [where, where, join_on_id, join_on_id, union, limit, window, explode, repartition]
