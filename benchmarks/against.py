"""Times this checkout against another, built one. Each has a JVM, and they take turns."""

import json
import logging
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import contenders
from harness import start
from workloads import WORKLOADS

ROUNDS = 12


def compare(other: Path, cells: list[tuple[str, str]], apis: list[str]) -> None:
    # A JVM that wrote the inputs would go on to read them more slowly.
    with start() as spark:
        for _, name in cells:
            WORKLOADS[name].load(spark)
    for api in apis:
        with ExitStack() as stack:
            workers = [
                stack.enter_context(
                    subprocess.Popen(
                        [sys.executable, __file__, api],
                        stdin=subprocess.PIPE,
                        stdout=subprocess.PIPE,
                        text=True,
                        env=os.environ | {"PYTHONPATH": str(checkout / "python")},
                    )
                )
                for checkout in (Path(__file__).resolve().parent.parent, other.resolve())
            ]
            for cell in cells:
                rounds = [[ask(worker, cell) for worker in workers] for _ in range(ROUNDS)]
                shown = []
                for i, phase in enumerate(["fit", "transform"]):
                    ours, theirs = (min(times[side][i] for times in rounds) for side in range(2))
                    if theirs > 0.001:
                        shown.append(f"{phase} {ours:.3f} / {theirs:.3f} s = {ours / theirs:.2f}")
                print(f"{', '.join(cell)}, {api}: {', '.join(shown)}", flush=True)


def ask(worker: "subprocess.Popen[str]", cell: tuple[str, str]) -> list[float]:
    print(json.dumps(cell), file=worker.stdin, flush=True)
    return json.loads(worker.stdout.readline())


def serve(api: str) -> None:
    logging.getLogger("sparkcat").setLevel(logging.ERROR)
    with start(api == "connect") as spark:
        for line in sys.stdin:
            stage, name = json.loads(line)
            workload = WORKLOADS[name]
            rows, named = workload.load(spark), contenders.outputs(stage, workload)
            contender = contenders.APIS[api](contenders.our_stage(stage, workload))
            print(json.dumps(contenders.fit_and_transform(contender, rows, named)[0]), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
