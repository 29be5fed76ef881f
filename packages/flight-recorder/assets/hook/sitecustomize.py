"""Python loads this at start-up where `diag flight run` or `diag flight env` has put it on PYTHONPATH.

In each rank, a thread notes the rank's progress once a second, and saves its recorder and its stack when asked to.
All of that goes through files in DIAG_FLIGHT_DIR, so no port is opened. No failure in here may reach the job.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import glob
import importlib.machinery
import importlib.util
import json
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from types import FrameType

POLL_SECONDS = 1.0
# The launcher ends all ranks at the first exit, so a rank that fails leaves the others time to answer.
GRACE_SECONDS = 2.5
# A thread that is blocked uses less CPU time than this between two looks.
IDLE_SECONDS = 0.001
# `diag flight run` takes a rank's last file as the sign that it has answered.
RECORDERS = {"nccl_trace": "_dump_nccl_trace", "trace": "_dump_fr_trace"}


class Watcher:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.pid = os.getpid()
        self.attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0")
        self.rank = None
        self.answered = None
        self.lock = threading.Lock()
        self.stopped = threading.Event()
        self.thread = threading.Thread(target=self.follow, name="diag-flight", daemon=True)
        self.thread.start()
        atexit.register(self.finish)

    def follow(self) -> None:
        last, moved_at, ran_at, cpu = None, 0.0, 0.0, 0.0
        while not self.stopped.wait(POLL_SECONDS):
            with contextlib.suppress(Exception):
                if not self.has_joined():
                    continue
                statuses = [
                    json.loads(dump(False, True)).get("pg_status") or {} for dump in recorders("_json").values()
                ]
                now, used = time.monotonic(), time.clock_gettime(time.pthread_getcpuclockid(main_thread()))
                moved_at = now if statuses != last else moved_at
                ran_at = now if used - cpu > IDLE_SECONDS else ran_at
                last, cpu = statuses, used
                rows = [row for status in statuses for row in status.values()]
                is_pending = any(row["last_enqueued_collective"] != row["last_completed_collective"] for row in rows)
                # Gloo records no send or receive, so there only an idle thread shows a wait.
                waits_since = moved_at if is_pending else max(moved_at, ran_at)
                note = {"stillSeconds": now - moved_at, "waitingSeconds": now - waits_since}
                self.write(f".progress/{self.rank}", json.dumps(note).encode())
                with open(os.path.join(self.folder, f".request_{self.attempt}")) as request:
                    event = request.read()
                if event != self.answered:
                    self.answered = event
                    self.save(event, traceback.walk_stack(sys._current_frames()[main_thread()]))

    def has_joined(self) -> bool:
        dist = sys.modules.get("torch.distributed.distributed_c10d")
        if self.rank is None and dist is not None and dist.is_initialized():
            self.rank = dist.get_rank()
            self.write(".attempt", self.attempt.encode())
        return self.rank is not None

    def has_left(self) -> bool:
        """A short job may make its group and destroy it between two looks."""
        if any(json.loads(dump(False, True)).get("pg_status") for dump in recorders("_json").values()):
            self.rank = int(os.environ["RANK"])
        return self.rank is not None

    def finish(self) -> None:
        with contextlib.suppress(Exception):
            if os.getpid() != self.pid:
                return
            # A thread that is inside PyTorch when Python shuts down would abort the process.
            self.stopped.set()
            self.thread.join(GRACE_SECONDS)
            if not self.has_joined() and not self.has_left():
                return
            event = f"attempt_{self.attempt}_end"
            has_failed = isinstance(getattr(sys, "last_value", None), Exception)
            self.save(event, reversed(list(traceback.walk_tb(sys.last_traceback))) if has_failed else [])
            if has_failed:
                self.write(f".request_{self.attempt}", event.encode())
                time.sleep(GRACE_SECONDS)

    def save(self, event: str, stack: Iterable[tuple[FrameType, int]]) -> None:
        """The stack, innermost first, is written as py-spy would."""
        lines = [f"    {frame.f_code.co_name} ({frame.f_code.co_filename}:{line})\n" for frame, line in stack]
        if lines:
            title = f'Process {self.pid}: [rank {self.rank} on {os.uname().nodename}]\nThread 0 (idle): "MainThread"\n'
            self.write(f"{event}/stack_rank_{self.rank}.txt", "".join([title, *lines]).encode(errors="replace"))
        for name, dump in recorders("").items():
            self.write(f"{event}/{name}_rank_{self.rank}", dump(True, True, False))

    def write(self, name: str, content: bytes) -> None:
        path = os.path.join(self.folder, name)
        draft = os.path.join(os.path.dirname(path), f".draft_{self.rank}_{self.pid}")
        with self.lock:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(draft, "wb") as file:
                file.write(content)
            os.replace(draft, path)


def main_thread() -> int:
    return threading.main_thread().ident


def recorders(suffix: str) -> dict[str, Callable]:
    c10d = sys.modules["torch"]._C._distributed_c10d
    found = {name: getattr(c10d, call + suffix) for name, call in RECORDERS.items() if hasattr(c10d, call + suffix)}
    # After 2.14, NCCL records into a buffer that is chosen by this argument.
    if "backend" in (getattr(found.get("trace"), "__doc__", None) or "").partition("->")[0]:
        return {"nccl2_trace": functools.partial(found["trace"], backend="nccl2"), **found}
    return found


def add_older_names() -> None:
    if any(glob.glob(os.path.join(glob.escape(path), "torch-2.[0-7].*-info")) for path in sys.path):
        os.environ.setdefault("TORCH_NCCL_TRACE_BUFFER_SIZE", os.environ["TORCH_FR_BUFFER_SIZE"])
        os.environ.setdefault("TORCH_NCCL_DEBUG_INFO_TEMP_FILE", os.environ["TORCH_FR_DUMP_TEMP_FILE"])


def load_the_hidden_one() -> None:
    """This file stands before any sitecustomize of the user's or the system's, which must still run."""
    here = os.path.dirname(os.path.abspath(__file__))
    others = [path for path in sys.path if os.path.abspath(path) != here]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


def watch_after_fork() -> None:
    """A child of a rank is a data loader. A child of a launcher may become a rank."""
    global watcher
    with contextlib.suppress(Exception):
        dist = sys.modules.get("torch.distributed.distributed_c10d")
        if dist is None or not dist.is_initialized():
            watcher = Watcher(watcher.folder)


with contextlib.suppress(Exception):
    watcher = Watcher(os.environ["DIAG_FLIGHT_DIR"])
    os.register_at_fork(after_in_child=watch_after_fork)
    add_older_names()
load_the_hidden_one()
