"""Brings the latest result of each cell into docs/performance.csv, and plots it."""

import csv
from pathlib import Path

import matplotlib.pyplot as plt

from results import Result, best, latest, times_faster

TABLE = Path(__file__).resolve().parent.parent / "docs/performance.csv"
Row = dict[str, str]


def row_of(result: Result) -> Row:
    numbers = {name: result[name] for name in ("save", "load", "duckdb") if name in result}
    for phase in "fit", "transform", "batch":
        numbers |= {phase: result[phase], f"{phase}_baseline": best(result, phase)}
    numbers["both_ratio"] = times_faster(result)
    names = {name: result[name] for name in ("stage", "cell", "api", "commit")}
    return names | {name: f"{number:.2f}" for name, number in numbers.items()}


def plot(rows: list[Row]) -> None:
    figure, axes = plt.subplots(figsize=(8, 1 + 0.25 * len(rows)), layout="constrained")
    for phase, marker in ("fit", "o"), ("transform", "s"):
        ratios = [float(row[f"{phase}_baseline"]) / float(row[phase]) for row in rows]
        axes.plot(ratios, [row["cell"] for row in rows], marker, label=phase)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log")
    axes.set_xticks([1, 2, 3, 5, 10, 20], labels=["1", "2", "3", "5", "10", "20"])
    axes.set(xlabel="times faster than Spark's best", title="FrequencyEncoder, through PySpark")
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(TABLE.with_suffix(".png"), dpi=100)


def main() -> None:
    with TABLE.open() as file:
        reader = csv.DictReader(file)
        rows = [*reader, *(row_of(result) for result in latest() if "transform" in result)]
    cells = {(row["stage"], row["cell"], row["api"]): row for row in rows}
    rows = [cells[cell] for cell in sorted(cells)]
    with TABLE.open("w") as file:
        writer = csv.DictWriter(file, reader.fieldnames, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    ours = (row for row in rows if (row["stage"], row["api"]) == ("frequency", "classic"))
    plot([row for row in ours if row["cell"].startswith(("T ", "W ", "50 "))])


if __name__ == "__main__":
    main()
