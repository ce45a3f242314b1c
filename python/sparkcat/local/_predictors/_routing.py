"""Sends rows down trees, and adds up what their leaves are worth."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparkcat.local._columns import Doubles, Positions
from sparkcat.local._predictors._features import Matrix, dense_blocks
from sparkcat.local._predictors._nodes import Nodes
from sparkcat.local._predictors._splits import Splits

# From this many rows on, a NumPy call for each node of a crown costs less than a walk through it.
_MANY_ROWS = 1024
_CROWN_LEVELS = 6


class _Fork(NamedTuple):
    """A branch is a fork, or the number of an exit. Those to the left have the higher numbers."""

    test: int
    left: "_Fork | np.uint8"
    right: "_Fork | np.uint8"


class _Crown(NamedTuple):
    """The top levels of a tree, the nodes at which rows leave them, and the levels left below."""

    top: _Fork | np.uint8
    exits: Positions
    below: int


class Router:
    """Sums go tree by tree, as Spark's do, so that ties fall alike."""

    def __init__(self, nodes: Nodes, worth: Doubles) -> None:
        self._splits = Splits(nodes)
        self._worth = np.ascontiguousarray(worth)
        self._roots = nodes.roots
        self._children = np.column_stack([nodes.rights, nodes.lefts]).ravel()
        depths = _depths(nodes)
        self._depth = max(depths)
        self._tests: dict[tuple[int, float], int] = {}
        self._crowns = []
        for root, depth in zip(nodes.roots.tolist(), depths, strict=True):
            exits: list[int] = []
            top = self._branch(nodes, root, _CROWN_LEVELS, exits)
            self._crowns.append(_Crown(top, np.array(exits), depth - _CROWN_LEVELS))

    def sums(self, matrix: Matrix) -> Doubles:
        sums = np.zeros((matrix.shape[0], self._worth.shape[1]))
        is_large = len(sums) >= _MANY_ROWS
        work = len(self._tests) // 8 if is_large else len(self._roots) * (2 * sums.shape[1] + 4)
        for rows, block in dense_blocks(matrix, self._splits.used, work):
            self._splits.prepare(block)
            if is_large:
                self._add_each_tree(block, sums[rows])
            else:
                leaves = self._walk(block, self._roots[:, None], self._depth)
                sums[rows] = self._worth.take(leaves, axis=0).cumsum(axis=0)[-1]
        return sums

    def _walk(self, block: Doubles, nodes: Positions, levels: int) -> Positions:
        """The last axis of ``nodes`` is that of the rows."""
        starts = np.arange(0, block.size, block.shape[1])
        for _ in range(levels):
            values = block.take(self._splits.columns.take(nodes) + starts)
            nodes = self._children.take(2 * nodes + self._splits.go_left(nodes, values))
        return nodes

    def _add_each_tree(self, block: Doubles, sums: Doubles) -> None:
        columns, splits = np.ascontiguousarray(block.T), self._splits
        # The trees share their thresholds, so each is tested once.
        flags = {
            node: splits.all_go_left(node, columns[splits.columns[node]]).view(np.uint8)
            for node in self._tests.values()
        }
        for top, exits, below in self._crowns:
            taken = _exit_taken(top, flags)
            if below > 0:
                sums += self._worth.take(self._walk(block, exits.take(taken), below), axis=0)
            else:
                sums += self._worth[exits].take(taken, axis=0)

    def _branch(self, nodes: Nodes, node: int, levels: int, exits: list[int]) -> _Fork | np.uint8:
        if not levels or nodes.features[node] < 0:
            exits.append(node)
            return np.uint8(len(exits) - 1)
        right = self._branch(nodes, nodes.rights.item(node), levels - 1, exits)
        left = self._branch(nodes, nodes.lefts.item(node), levels - 1, exits)
        return _Fork(self._tests.setdefault(self._splits.test_of(node), node), left, right)


def _exit_taken(branch: _Fork | np.uint8, flags: dict[int, NDArray[np.uint8]]) -> Any:
    """Arithmetic on bytes, many at an instruction, stands in for a branch on each row."""
    if not isinstance(branch, _Fork):
        return branch
    taken = flags[branch.test] * _exit_taken(branch.left, flags)
    return np.maximum(taken, _exit_taken(branch.right, flags), out=taken)


def _depths(nodes: Nodes) -> list[int]:
    depths, level = np.zeros(len(nodes.roots), int), nodes.roots
    while len(level := level[nodes.features[level] >= 0]):
        depths[nodes.trees[level]] += 1
        level = np.concatenate([nodes.lefts[level], nodes.rights[level]])
    return list(depths.tolist())
