"""Runs one benchmark file for diag, in the interpreter under test.

    python_driver.py CACHE_DIR script FILE [ARG...]
    python_driver.py CACHE_DIR call FILE [ARG...]
    python_driver.py CACHE_DIR rehearse RESULT_FILE FILE [ARG...]
    python_driver.py CACHE_DIR time RESULT_FILE MIN_SECONDS FILE [ARG...]
    python_driver.py CACHE_DIR binaries

It imports little, because perf and callgrind count all that it does.
"""

import os
import sys
import time
from importlib.machinery import SourceFileLoader

MAX_ITERATIONS = 10**9
# The sign of a batch that still held one-off work: the next is this many times as fast.
SETTLING = 2


def keep_bytecode_in(cache_dir: str) -> None:
    """Compiling is then paid once, and the suite's folder stays as it is."""
    sys.dont_write_bytecode = not hasattr(sys, "pycache_prefix")
    sys.pycache_prefix = cache_dir


def package_of(path: str) -> str:
    """The package that holds the file, if any. It is made importable, so that relative imports work."""
    folder, names = os.path.dirname(path), []
    while os.path.exists(os.path.join(folder, "__init__.py")) and os.path.basename(folder).isidentifier():
        folder, name = os.path.split(folder)
        names.insert(0, name)
    if names:
        # First, or an installed copy of the package would be measured on every side.
        sys.path.insert(0, folder)
        __import__(".".join(names))
    return ".".join(names)


def load(name: str, path: str) -> object:
    package = package_of(path)
    if package and name != "__main__":
        name = package + "." + os.path.splitext(os.path.basename(path))[0]
    module = type(sys)(name)
    module.__package__ = package or None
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


class Caller:
    """Calls a benchmark's functions, and awaits what they return, all in one event loop."""

    loop = None

    def wait_for(self, work: object) -> None:
        import asyncio

        async def wait() -> None:
            await work

        self.loop = self.loop or asyncio.new_event_loop()
        asyncio.set_event_loop(self.loop)
        self.loop.run_until_complete(wait())

    def once(self, function: object) -> bool:
        """Tells whether the result had to be awaited."""
        result = function()
        if type(result).__name__ in ("generator", "async_generator"):
            sys.exit("run() gives a generator, whose body nothing would run. Consume it in run()")
        awaited = hasattr(type(result), "__await__")
        if awaited:
            self.wait_for(result)
        return awaited

    def repeat(self, function: object, iterations: int, awaited: bool) -> None:
        async def awaiting() -> None:
            for _ in range(iterations):
                await function()

        if awaited:
            self.wait_for(awaiting())
        else:
            for _ in range(iterations):
                function()


def time_benchmark(result_path: str, min_seconds: str, path: str, *args: str) -> None:
    sys.argv = [path, *args]
    name = free_module_name(path)
    sys.path.append(os.path.dirname(path))
    module = load(name, path)
    run = getattr(module, "run", None)
    if not callable(run):
        sys.exit(path + " defines no run()")
    caller = Caller()
    if "--jit" in args:
        for hook in ("warmup", "jit"):
            caller.once(getattr(module, hook, lambda: None))

    # The first call may compile or load, so it is never the sample.
    start = time.perf_counter()
    awaited = caller.once(run)
    first = earlier = time.perf_counter() - start
    iterations = 1
    while True:
        start = time.perf_counter()
        caller.repeat(run, iterations, awaited)
        seconds = time.perf_counter() - start
        each = seconds / iterations
        if seconds < float(min_seconds) and iterations < MAX_ITERATIONS:
            iterations = next_batch_size(iterations, seconds, float(min_seconds))
        elif each * SETTLING >= earlier:
            break
        earlier = each
    with open(result_path, "w") as result:
        result.write(f'{{"seconds": {seconds!r}, "iterations": {iterations}, "firstSeconds": {first!r}}}')


def run_script(path: str, *args: str) -> None:
    sys.argv = [path, *args]
    sys.path.insert(0, os.path.dirname(path))
    try:
        load("__main__", path)
    except SystemExit as stop:
        if stop.code:
            raise


def call_after_script(path: str, *args: str) -> None:
    run_script(path, *args)
    Caller().once(sys.modules["__main__"].run)


def rehearse(result_path: str, path: str, *args: str) -> None:
    """Runs the script. If that leaves run()'s work undone, writes the share of the `call` mode that run() is."""
    entered = set()
    watch = getattr(sys, "setprofile", lambda _: None)
    watch(lambda frame, event, _: event == "call" and entered.add(frame.f_code))
    run_script(path, *args)
    watch(None)
    script = sys.modules["__main__"]
    run = getattr(script, "run", None)
    if not callable(run) or does_work_of(run, script, entered):
        return
    caller = Caller()
    caller.once(run)
    counted = time.process_time()
    caller.once(run)
    with open(result_path, "w") as result:
        result.write(repr(min(1.0, (time.process_time() - counted) / counted)))


def does_work_of(run: object, script: object, entered: set) -> bool:
    """The script called run(), or has a __main__ block and called a function that run() calls, as Skybison's do."""
    while hasattr(run, "__wrapped__"):
        run = run.__wrapped__
    code = getattr(run, "__code__", None)
    has_main = "__main__" in script.__loader__.get_code("__main__").co_consts
    callees = [getattr(script, name, None) for name in code.co_names] if code and has_main else []
    return any(getattr(function, "__code__", None) in entered for function in [run, *callees])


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
    modes = {
        "script": run_script,
        "call": call_after_script,
        "rehearse": rehearse,
        "time": time_benchmark,
        "binaries": print_binaries,
    }
    modes[mode](*args)


# Replacing __main__ must not free this module while it runs.
driver = sys.modules[__name__]
# A worker that a benchmark spawns imports this file again.
if __name__ == "__main__":
    main(*sys.argv[1:])
