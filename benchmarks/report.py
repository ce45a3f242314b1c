"""Turns the latest result of each cell into the tables and the plot of docs/performance.md."""

from pathlib import Path

import matplotlib.pyplot as plt

from contenders import APIS
from results import Result, best, latest
from speed import STAGE_WORKLOADS
from workloads import WORKLOADS

PLOT = Path(__file__).resolve().parent.parent / "docs/performance.png"
HEAD = (
    "stage, cell, API, rows, categories, skew, partitions, heap, "
    "fit, transform, 1k rows, saved, save / load, plan, DuckDB"
)


def short(number: float) -> str:
    size, unit = next(pair for pair in [(1e6, "M"), (1e3, "k"), (1, "")] if number >= pair[0])
    return f"{number / size:.3g}{unit}"


def row(result: Result) -> list[str]:
    def versus(phase: str) -> str:
        if result["stage"] == "hashing" and phase == "fit":
            return ""
        ours, theirs = result[phase], best(result, phase)
        return f"{ours:.2f} / {theirs:.2f} = **{theirs / ours:.1f}**"

    sizes = result["categories"]
    span = " to ".join(dict.fromkeys([short(min(sizes)), short(max(sizes))]))
    return [
        *(result[name] for name in ("stage", "cell", "api")),
        short(result["rows"]),
        f"{len(sizes)} x {span}",
        *(str(result[name]) for name in ("skew", "partitions", "heap")),
        *map(versus, ["fit", "transform", "batch"]),
        f"{short(result['saved_bytes'])}B",
        f"{result['save']:.2f} / {result['load']:.2f}",
        str(result["plan_chars"]),
        f"{result['duckdb']:.2f}" if "duckdb" in result else "",
    ]


def place(result: Result) -> tuple[int, int, int]:
    stages = ["frequency", *STAGE_WORKLOADS]
    return (
        stages.index(result["stage"]),
        list(WORKLOADS).index(result["cell"]),
        list(APIS).index(result["api"]),
    )


def plot(results: list[Result]) -> None:
    figure, axes = plt.subplots(figsize=(8, 1 + 0.25 * len(results)), layout="constrained")
    for phase, marker in ("fit", "o"), ("transform", "s"):
        ratios = [best(result, phase) / result[phase] for result in results]
        axes.plot(ratios, [result["cell"] for result in results], marker, label=phase)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log")
    axes.set_xticks([1, 2, 3, 5, 10, 20], labels=["1", "2", "3", "5", "10", "20"])
    axes.set(xlabel="times faster than Spark's best", title="FrequencyEncoder, in Scala")
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(PLOT, dpi=100)


if __name__ == "__main__":
    cells = sorted((result for result in latest() if "transform" in result), key=place)
    names = HEAD.split(", ")
    for line in names, ["---"] * len(names), *map(row, cells):
        print(f"| {' | '.join(line)} |")
    plot([r for r in cells if (r["stage"], r["api"]) == ("frequency", "scala")])
