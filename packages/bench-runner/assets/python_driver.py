"""Runs one benchmark file for diag, in the interpreter under test.

    python_driver.py CACHE_DIR script FILE [ARG...]
    python_driver.py CACHE_DIR time RESULT_FILE MIN_SECONDS FILE [ARG...]
    python_driver.py CACHE_DIR binaries

It imports little, because perf and callgrind count all that it does.
"""

import os
import sys
import time
from importlib.machinery import SourceFileLoader

MAX_ITERATIONS = 10**9


def keep_bytecode_in(cache_dir: str) -> None:
    """Compiling is then paid once, and the suite's folder stays as it is."""
    sys.dont_write_bytecode = not hasattr(sys, "pycache_prefix")
    sys.pycache_prefix = cache_dir


def load(name: str, path: str) -> object:
    module = type(sys)(name)
    module.__file__ = path
    module.__loader__ = SourceFileLoader(name, path)
    sys.modules[name] = module
    exec(module.__loader__.get_code(name), module.__dict__)
    return module


def free_module_name(path: str) -> str:
    """The benchmark's own name, unless that would hide another module, as a json.py would."""
    from importlib.util import find_spec

    stem = os.path.splitext(os.path.basename(path))[0]
    taken = not stem.isidentifier() or stem in sys.modules or find_spec(stem) is not None
    return "diag_benchmark" if taken else stem


def next_batch_size(iterations: int, seconds: float, min_seconds: float) -> int:
    """Aims well past the goal, but trusts a very short batch for at most a tenfold growth."""
    wanted = iterations * 1.4 * min_seconds / max(seconds, 1e-9)
    if seconds <= min_seconds / 10:
        wanted = min(wanted, iterations * 10)
    return min(MAX_ITERATIONS, max(iterations + 1, round(wanted)))


def time_benchmark(result_path: str, min_seconds: str, path: str, *args: str) -> None:
    sys.argv = [path, *args]
    name = free_module_name(path)
    sys.path.append(os.path.dirname(path))
    module = load(name, path)
    run = getattr(module, "run", None)
    if not callable(run):
        sys.exit(path + " defines no run()")
    if "--jit" in args:
        for hook in ("warmup", "jit"):
            getattr(module, hook, lambda: None)()

    iterations = 1
    while True:
        start = time.perf_counter()
        for _ in range(iterations):
            run()
        seconds = time.perf_counter() - start
        if seconds >= float(min_seconds) or iterations >= MAX_ITERATIONS:
            break
        iterations = next_batch_size(iterations, seconds, float(min_seconds))
    with open(result_path, "w") as result:
        result.write(f'{{"seconds": {seconds!r}, "iterations": {iterations}}}')


def run_script(path: str, *args: str) -> None:
    sys.argv = [path, *args]
    sys.path.insert(0, os.path.dirname(path))
    load("__main__", path)


def print_binaries() -> None:
    """A Python built as a shared library has nearly all of its code there."""
    binaries = {os.path.realpath(sys.executable)}
    if os.path.exists("/proc/self/maps"):
        with open("/proc/self/maps") as maps:
            binaries.update(line.split(None, 5)[-1].strip() for line in maps if "/libpython" in line)
    print("\n".join(sorted(binaries)))


def main(cache_dir: str, mode: str, *args: str) -> None:
    keep_bytecode_in(cache_dir)
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(os.path.realpath(__file__))]
    {"script": run_script, "time": time_benchmark, "binaries": print_binaries}[mode](*args)


# Replacing __main__ must not free this module while it runs.
driver = sys.modules[__name__]
main(*sys.argv[1:])
