"""Brings a model of format 1 to what format 2 would say of it."""

import itertools
import re
from typing import Any

import numpy as np

from sparkcat.local._checksum import Level


def migrate(model: dict[str, Any]) -> None:
    for described in model["inputs"]:
        described["statistic"] = {"width": described["cellWidth"]}
    for output in model["outputs"]:
        output["features"] = output["features"] and _portable(output["features"])


def checksum(level: Level) -> int:
    terms = (
        level.statistics.view(np.int64),
        level.values.view(np.int64),
        level.seen,
        level.long_keys.drop_null().to_numpy(),
        np.frombuffer(b"".join(level.bytes_keys.drop_null().to_pylist()), np.uint8),
    )
    return sum(int(term.sum(dtype=np.int64)) for term in terms)


def _portable(names: list[str]) -> list[str]:
    """The names that Spark now gives these entries."""
    cleaned = [re.sub(r'[\x00-\x20",:<\[\]{}]+', "_", name) for name in names]
    taken = set(cleaned)
    used: dict[str, None] = {}
    for name in cleaned:
        numbered = (f"{name}_{n}" for n in itertools.count(2))
        free = name if name not in used else next(n for n in numbered if n not in taken)
        taken.add(free)
        used[free] = None
    return list(used)
