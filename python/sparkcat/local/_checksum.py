"""The checksum of a level's records, which ties each number to its place and its key."""

import zlib
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Words = NDArray[np.uint64]


class Level(NamedTuple):
    """The records of one input at one depth of its hierarchy. A matrix has a row for each."""

    long_keys: pa.Array
    bytes_keys: pa.Array
    seen: NDArray[np.bool_]
    statistics: NDArray[np.float64]
    values: NDArray[np.float64]


def checksum(level: Level) -> int:
    is_long, is_bytes = (keys.is_valid().to_numpy(zero_copy_only=False) for keys in level[:2])
    kinds = np.where(is_long, 1, np.where(is_bytes, 2, 3))
    keys = level.long_keys.fill_null(0).to_numpy().view(np.uint64).copy()
    texts = level.bytes_keys.drop_null().to_numpy(zero_copy_only=False)
    keys[is_bytes] = np.fromiter(map(zlib.crc32, texts), np.uint64, len(texts))
    hashes = _mixed((2 * kinds + level.seen).astype(np.uint64))
    for terms in keys, *level.statistics.view(np.uint64).T, *level.values.view(np.uint64).T:
        hashes = _mixed(hashes ^ terms)
    return int(hashes.sum())


def _mixed(bits: Words) -> Words:
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return bits
