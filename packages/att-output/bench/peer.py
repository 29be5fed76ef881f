"""Times only Python's JSON work on a viewer directory: `peer.py dumps|load DIR`."""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path


def load(path: Path) -> object:
    with path.open() as file:
        return json.load(file)


def timed(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def main(task: str, folder: Path) -> None:
    if task == "load":
        times = [timed(partial(load, path)) for path in folder.glob("*.json")]
    else:
        times = [timed(partial(json.dumps, load(path), indent=2)) for path in folder.glob("se*_wv*.json")]
    wall, cpu = (sum(column) for column in zip(*times, strict=True))
    json.dump({"wallSeconds": wall, "cpuSeconds": cpu}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
