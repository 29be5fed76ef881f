"""Records what a model produces, for `diag probe`. One file that needs only Python 3.9. MIT licence.

    from diag_probe import Probe, ProbeData

    probe = Probe("runs/fox", interval=100)
    for step in range(steps):
        ...
        if probe.is_due(step):
            probe.register({"loss": loss, "samples": ProbeData(images, is_image=True, build_label=prompts)})
        probe.end_step(step)
    probe.close()

Training pays for one copy of each tensor. A background thread writes the raw bytes, and `diag probe encode`,
`view`, `export` or `sync` turns them into pictures and clips. Ranks never wait for each other. When the queue
or the disk is full, values are dropped and counted, and training goes on. SIGTERM waits for the queue, and then
does what it would have done.
"""

from __future__ import annotations

import atexit
import collections
import contextlib
import ctypes
import glob
import json
import math
import numbers
import os
import re
import signal
import sys
import threading
import time
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

__all__ = ["Probe", "ProbeData"]

_MAX_NESTING = 64
_MAX_EXACT_INTEGER = 2**53 - 1
_MAX_QUEUED_RECORDS = 10_000
# torchrun and Kubernetes kill 30 s after SIGTERM, and the trainer's own handler needs time too.
_SIGTERM_FLUSH_SECONDS = 10
_DTYPES = re.compile(r"bool|u?int(8|16|32|64)|b?float16|float(32|64)|complex(32|64|128)|float8_e(4m3fn|5m2)(uz|fnuz)?")


class _Tensor(NamedTuple):
    path: list
    dtype: str
    shape: list
    data: memoryview
    owner: Any  # keeps the memory behind `data` alive


def _copy_tensor(value: Any, path: list) -> _Tensor | None:
    """A dense little-endian copy on the CPU, or None if `value` is no tensor."""
    torch, numpy = sys.modules.get("torch"), sys.modules.get("numpy")
    if torch is not None and isinstance(value, torch.Tensor):
        value = value.detach()
        if value.is_quantized:
            value = value.dequantize()
        value = value.to_dense() if value.layout != torch.strided else value.resolve_conj().resolve_neg()
        dtype, size = str(value.dtype).split(".")[-1], value.numel() * value.element_size()
        if type(value) is not torch.Tensor and hasattr(value, "to_local"):
            raise TypeError("a DTensor has no data of its own: pass its to_local() or full_tensor()")
        copy = value.to("cpu", copy=True, memory_format=torch.contiguous_format).contiguous()
        data = memoryview((ctypes.c_char * size).from_address(copy.data_ptr()) if size else b"")
    elif numpy is not None and hasattr(value, "__array_interface__") and not isinstance(value, numpy.generic):
        value = numpy.asarray(value)
        dtype = value.dtype.name
        if not _DTYPES.fullmatch(dtype):
            return None
        copy = value.astype(value.dtype.newbyteorder("<"), order="C")
        data = memoryview(copy.reshape(-1).view("u1"))
    else:
        return None
    if not _DTYPES.fullmatch(dtype):
        raise TypeError(f"tensors of dtype {dtype} cannot be recorded")
    return _Tensor(path, dtype, list(copy.shape), data, copy)


class _Parts:
    """A value taken apart into JSON and copies of its tensors."""

    def __init__(self, value: Any) -> None:
        self.tensors: list[_Tensor] = []
        self.plain_count = 0
        self.non_finite_count = 0
        self.plain = self._visit(value, [])

    def _visit(self, node: Any, path: list) -> Any:
        if len(path) >= _MAX_NESTING:
            raise ValueError(f"a value is nested deeper than {_MAX_NESTING}, or holds itself")
        if isinstance(node, Mapping):
            return {str(name): self._visit(child, [*path, str(name)]) for name, child in node.items()}
        if isinstance(node, (list, tuple)):
            return [self._visit(child, [*path, index]) for index, child in enumerate(node)]
        if node is None or isinstance(node, (str, bool, numbers.Real)):
            self.plain_count += 1
            return self._scalar(node)
        tensor = _copy_tensor(node, path)
        if tensor is not None and tensor.shape:
            self.tensors.append(tensor)
            return None
        # A tensor without axes is a number, such as a loss. Arrays of text are lists.
        if hasattr(node, "tolist"):
            return self._visit(node.tolist(), path)
        raise TypeError(f"a {type(node).__name__} cannot be recorded: pass tensors, plain values, lists or dicts")

    def _scalar(self, value: Any) -> Any:
        if value is None or isinstance(value, (str, bool)):
            return value
        if isinstance(value, numbers.Integral):
            return int(value) if abs(int(value)) <= _MAX_EXACT_INTEGER else str(value)
        if math.isfinite(value):
            return float(value)
        self.non_finite_count += 1
        return json.dumps(float(value))


def _categories(parts: _Parts) -> collections.Counter:
    value = parts.plain
    members = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else [value]
    if parts.tensors or any(isinstance(member, (dict, list)) for member in members):
        raise ValueError("view_distribute counts a scalar, or a flat list or dict of them; for a tensor, use tolist()")
    # 1, 1.0 and True are one category.
    names = [str(int(one) if isinstance(one, (bool, float)) and one == int(one) else one) for one in members]
    return collections.Counter(
        [f"{key}_{name}" for key, name in zip(value, names)] if isinstance(value, dict) else names
    )


class ProbeData:
    """A value and how to show it. The first eight arguments are those of SCEPTER's ProbeData.

    data: tensors, arrays or plain values, alone or in lists, tuples and dicts. It is copied at once.
    is_image, is_video: show the tensors as pictures, or as clips at `fps`. Otherwise they are kept as arrays.
    build_html: add the viewer's link to the log value. The viewer shows every key in any case.
    build_label: one text for all items, or texts in the shape of the data, with a list for a batch.
    view_distribute: count the values as categories.
    is_presave: accepted for compatibility. To save a value early, pass it to `Probe.save`.
    layout: the axes, such as "BCHW", where the shape allows more than one reading.
    value_range: the values of black and white, where they are not (0, 1) or (-1, 1).
    caption: a text for the key as a whole.
    """

    def __init__(
        self,
        data: Any,
        is_image: bool = False,
        is_video: bool = False,
        fps: float = 8,
        build_html: bool = False,
        build_label: Any = None,
        view_distribute: bool = False,
        is_presave: bool = False,
        *,
        layout: str | None = None,
        value_range: tuple[float, float] | None = None,
        caption: str | None = None,
    ) -> None:
        if not 0.001 <= fps <= 1000:
            raise ValueError("fps must lie between 0.001 and 1000")
        if value_range is not None and not -math.inf < value_range[0] < value_range[1] < math.inf:
            raise ValueError("value_range must be (low, high), with low below high")
        parts = _Parts(data)
        self.tensors = parts.tensors
        self.distribute = _categories(parts) if view_distribute else None
        optional = {
            "layout": layout and str(layout),
            "range": None if value_range is None else [float(value_range[0]), float(value_range[1])],
            "caption": caption and str(caption),
            "labels": _Parts(build_label).plain,
            "gallery": bool(build_html) or None,
            "nonFinite": parts.non_finite_count or None,
        }
        self.fields = {name: value for name, value in optional.items() if value is not None}
        self.fields.update(kind="image" if is_image else "video" if is_video else "array", fps=float(fps))
        if parts.plain_count or not parts.tensors:
            self.fields["value"] = parts.plain


def _write_whole(path: str, content: bytes | memoryview) -> None:
    """Readers see the whole file or none, whenever this process is killed."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = os.path.join(os.path.dirname(path), f".diag-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "wb") as file:
            file.write(content)
        os.replace(draft, path)
    except BaseException:
        _remove(draft)
        raise


def _write_json(path: str, document: dict) -> None:
    _write_whole(path, json.dumps(document, allow_nan=False).encode())


def _write_pointer(path: str, step: int) -> None:
    """Replaces an earlier pointer, and no other file of that name."""
    with contextlib.suppress(FileNotFoundError), open(path, "rb") as file:
        if not re.fullmatch(rb'{"step": ?\d+}', file.read(64)):
            return
    _write_json(path, {"step": step})


def _remove(path: str) -> None:
    with contextlib.suppress(OSError):
        os.remove(path)


class _Job(NamedTuple):
    folder: str
    entries: list  # of dicts, each with its "tensors"
    written_at_ms: float
    last_pointer: tuple | None  # (path, step)


def _tensor_bytes(entry: dict) -> int:
    return sum(tensor.data.nbytes for tensor in entry["tensors"])


class _Writer:
    """Writes records from a thread of its own, within a bound on memory and one on disk."""

    def __init__(self, run: str, record_fields: dict, max_queue_bytes: int, max_disk_bytes: int) -> None:
        self.dropped = 0
        self._run = run
        self._record_fields = record_fields
        self._max_queue_bytes = max_queue_bytes
        self._max_disk_bytes = max_disk_bytes
        self._jobs: collections.deque = collections.deque()
        self._last_job: _Job | None = None
        self._is_hurried = False
        self._queued_bytes = 0
        self._dropped_on_record = 0
        self._unencoded: dict = {}  # the bytes of raw tensors, by the path of their pending record
        self._changed = threading.Condition()
        threading.Thread(target=self._work, name="diag-probe", daemon=True).start()

    def submit(self, job: _Job) -> None:
        with self._changed:
            self._last_job = job._replace(entries=[], last_pointer=None)
            if len(self._jobs) >= _MAX_QUEUED_RECORDS:
                self._drop(len(job.entries), "the queue is full")
                return
            entries = self._within(job.entries, self._max_queue_bytes - self._queued_bytes, "the queue is full")
            self._queued_bytes += sum(map(_tensor_bytes, entries))
            self._jobs.append(job._replace(entries=entries))
            self._changed.notify_all()

    def flush(self, timeout: float | None) -> bool:
        with self._changed:
            # A signal's handler may have interrupted `submit` before it woke the thread.
            self._changed.notify_all()
            return self._changed.wait_for(lambda: not self._jobs, timeout)

    def settle(self, timeout: float | None) -> bool:
        """Flushes, and records the drops that no record has counted yet."""
        if not self.flush(timeout):
            return False
        if self._last_job and self.dropped > self._dropped_on_record:
            self.submit(self._last_job)
        return self.flush(timeout)

    def hurry(self, timeout: float) -> None:
        """For a process about to die on a slow disk: drops and counts the queued tensors, to save the plain values."""
        self._is_hurried = True
        self.settle(timeout)

    def _within(self, entries: list, room_bytes: int, reason: str) -> list:
        """The entries whose tensors fit. Plain values always do."""
        kept = []
        for entry in entries:
            if _tensor_bytes(entry) <= max(room_bytes, 0):
                room_bytes -= _tensor_bytes(entry)
                kept.append(entry)
        self._drop(len(entries) - len(kept), reason)
        return kept

    def _drop(self, count: int, reason: str) -> None:
        with self._changed:
            is_first = count > 0 and self.dropped == 0
            self.dropped += count
        # Under `-W error` a warning raises, and a closed stderr does too.
        with contextlib.suppress(Exception):
            if is_first:
                warnings.warn(f"diag probe drops values, since {reason}", RuntimeWarning, stacklevel=2)

    def _work(self) -> None:
        # At once, so that a viewer can open the run before its first step. Each record tries again.
        with contextlib.suppress(OSError):
            self._mark_run()
        self._find_unencoded()
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._jobs)
            self._write_or_drop(self._jobs[0])
            with self._changed:
                self._queued_bytes -= sum(map(_tensor_bytes, self._jobs.popleft().entries))
                self._changed.notify_all()

    def _mark_run(self) -> None:
        run_file = os.path.join(self._run, "probe-run.json")
        if not os.path.exists(run_file):
            _write_json(run_file, {"schema": {"name": "diag.probe.run", "version": 1}})

    def _find_unencoded(self) -> None:
        """What an earlier process of this rank left counts against the disk cap too."""
        pattern = os.path.join(glob.escape(self._run), "*", "*", f"rank-{self._record_fields['rank']}.*.raw")
        for path in glob.glob(pattern):
            pending = path.rsplit(".", 2)[0] + ".pending.json"
            with contextlib.suppress(OSError):
                self._unencoded[pending] = self._unencoded.get(pending, 0) + os.path.getsize(path)

    def _write_or_drop(self, job: _Job) -> None:
        if sum(self._unencoded.values()) + sum(map(_tensor_bytes, job.entries)) > self._max_disk_bytes:
            self._unencoded = {path: size for path, size in self._unencoded.items() if os.path.exists(path)}
        room_bytes = self._max_disk_bytes - sum(self._unencoded.values())
        entries = self._within(job.entries, 0, "the process is ending") if self._is_hurried else job.entries
        entries = self._within(entries, room_bytes, "max_disk_bytes of raw tensors await `diag probe encode`")
        # A disk too full for tensors may still take the plain values.
        for is_last_try in (False, True):
            try:
                self._write(job, entries)
                return
            except Exception as error:
                kept = [] if is_last_try else [entry for entry in entries if not entry["tensors"]]
                self._drop(len(entries) - len(kept), f"writing failed: {error}")
                entries = kept

    def _write(self, job: _Job, entries: list) -> None:
        self._mark_run()
        stem = os.path.join(self._run, job.folder, f"rank-{self._record_fields['rank']}.{os.urandom(6).hex()}")
        raw_paths: list = []

        def write_tensor(tensor: _Tensor) -> dict:
            raw_paths.append(f"{stem}.{len(raw_paths)}.raw")
            _write_whole(raw_paths[-1], tensor.data)
            file = os.path.basename(raw_paths[-1])
            return {"path": tensor.path, "file": file, "dtype": tensor.dtype, "shape": tensor.shape}

        dropped = self.dropped
        try:
            record = {
                "schema": {"name": "diag.probe.pending", "version": 1},
                **self._record_fields,
                "writtenAtMs": job.written_at_ms,
                "dropped": dropped - self._dropped_on_record,
                "entries": [{**entry, "tensors": list(map(write_tensor, entry["tensors"]))} for entry in entries],
            }
            # The record comes last, so it never names a file that is missing.
            _write_json(f"{stem}.pending.json", record)
        except Exception:
            for path in raw_paths:
                _remove(path)
            raise
        self._dropped_on_record = dropped
        if raw_paths:
            self._unencoded[f"{stem}.pending.json"] = sum(map(_tensor_bytes, entries))
        if job.last_pointer:
            with contextlib.suppress(OSError):
                _write_pointer(os.path.join(self._run, job.last_pointer[0]), job.last_pointer[1])


class _SigtermHandler:
    """Writes the queues, and then does what `previous` would have done."""

    def __init__(self, previous: Any) -> None:
        self.previous = previous

    def __call__(self, number: int, frame: Any) -> None:
        # Called by a later handler that chains to the one before it, this must not end the process.
        if self.is_fatal():
            _sigterm.end_process()
        _sigterm.settle()
        if callable(self.previous):
            self.previous(number, frame)

    def is_fatal(self) -> bool:
        return self.previous == signal.SIG_DFL and signal.getsignal(signal.SIGTERM) is self


class _Sigterm:
    """Keeps SIGTERM, which skips `atexit`, from losing what the process's writers have queued."""

    def __init__(self) -> None:
        self._writers: set = set()
        self._has_arrived = False
        self._wakeup_fd: int | None = None
        self._handler: _SigtermHandler | None = None

    def guard(self, writer: _Writer) -> bool:
        """Goes ahead of the current handler, which the trainer may have set since. False if the queue is not safe."""
        self._writers.add(writer)
        current = signal.getsignal(signal.SIGTERM)
        if not isinstance(current, _SigtermHandler) and current != signal.SIG_IGN:
            # Only the main thread may set a handler, and one that C code set cannot be called.
            if current is None or threading.current_thread() is not threading.main_thread():
                return False
            self._handler = _SigtermHandler(current)
            signal.signal(signal.SIGTERM, self._handler)
            if current == signal.SIG_DFL:
                self._watch()
        return not self._has_arrived

    def release(self, writer: _Writer) -> None:
        self._writers.discard(writer)
        if not self._writers and threading.current_thread() is threading.main_thread():
            self._step_aside()

    def forget_parent(self) -> None:
        """A forked child has none of our threads, and its signals must not reach the parent's pipe."""
        self._writers = set()
        self._step_aside()
        self._wakeup_fd = None

    def settle(self) -> list:
        """Gives the writers that did not finish in time."""
        self._has_arrived = True
        end = time.monotonic() + _SIGTERM_FLUSH_SECONDS
        return [writer for writer in list(self._writers) if not writer.settle(max(0, end - time.monotonic()))]

    def end_process(self) -> None:
        try:
            for writer in self.settle():
                writer.hurry(_SIGTERM_FLUSH_SECONDS)
        finally:
            # Unlike `signal.signal`, this works in any thread: https://docs.python.org/3/c-api/sys.html#c.PyOS_setsig
            ctypes.pythonapi.PyOS_setsig(int(signal.SIGTERM), None)
            os.kill(os.getpid(), signal.SIGTERM)

    def _watch(self) -> None:
        """Python runs no handler while the main thread hangs in a collective, yet SIGTERM must still end the rank."""
        if os.name != "posix":
            return
        if self._wakeup_fd is None:
            reading, self._wakeup_fd = os.pipe()
            os.set_blocking(self._wakeup_fd, False)
            threading.Thread(target=self._await_signal, args=(reading,), name="diag-probe-sigterm", daemon=True).start()
        # There is one such descriptor, and an event loop that has it keeps it.
        other = signal.set_wakeup_fd(self._wakeup_fd, warn_on_full_buffer=False)
        if other not in (-1, self._wakeup_fd):
            signal.set_wakeup_fd(other)

    def _await_signal(self, reading: int) -> None:
        while numbers_received := os.read(reading, 64):
            if signal.SIGTERM in numbers_received and self._handler and self._handler.is_fatal():
                self.end_process()

    def _step_aside(self) -> None:
        current = signal.getsignal(signal.SIGTERM)
        if isinstance(current, _SigtermHandler):
            signal.signal(signal.SIGTERM, current.previous)
        if self._wakeup_fd is not None:
            other = signal.set_wakeup_fd(-1)
            if other != self._wakeup_fd:
                signal.set_wakeup_fd(other)


_sigterm = _Sigterm()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_sigterm.forget_parent)


def _rank_and_world_size() -> tuple[int, int]:
    distributed = sys.modules.get("torch.distributed")
    if distributed is not None and distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    return int(os.environ.get("RANK", os.environ.get("SLURM_PROCID", 0))), int(os.environ.get("WORLD_SIZE", 0))


class Probe:
    """Records one rank's values in the folder `run`, which all ranks share.

    interval: `end_step` saves the steps that are a multiple of this.
    rank, world_size: by default from torch.distributed, or from RANK and WORLD_SIZE. If only some ranks record,
        pass world_size=0, or the others count as silent.
    name_prefix: starts the name of each step's folder. file_prefix: stands in file names in place of the key.
    image_format: "jpg", "png" or "webp".
    keep_raw: keep the tensors after encoding, so that the viewer shows the value under the pointer.
    max_queue_bytes: the most tensor data that waits in memory for the disk.
    max_disk_bytes: the most raw tensor data of this rank that waits on disk for `diag probe encode`.

    Make it on the main thread, which alone can catch SIGTERM. Otherwise each save waits until it is written.
    """

    def __init__(
        self,
        run: str | os.PathLike,
        interval: int = 1000,
        *,
        rank: int | None = None,
        world_size: int | None = None,
        name_prefix: str = "step",
        file_prefix: str | None = None,
        image_format: str = "jpg",
        keep_raw: bool = False,
        max_queue_bytes: int = 2**30,
        max_disk_bytes: int = 8 * 2**30,
    ) -> None:
        if "://" in os.fspath(run):
            raise ValueError("run must be a folder; `diag probe sync --follow` copies it to a bucket")
        if interval < 1 or image_format not in ("jpg", "png", "webp"):
            raise ValueError('interval must be at least 1, and image_format one of "jpg", "png" and "webp"')
        found_rank, found_size = _rank_and_world_size()
        self.rank = int(found_rank if rank is None else rank)
        world_size = int(found_size if world_size is None else world_size)
        if self.rank < 0 or world_size < 0:
            raise ValueError("rank and world_size must not be negative")
        fields = {"rank": self.rank, "worldSize": world_size, "format": image_format, "keepRaw": bool(keep_raw)}
        if file_prefix is not None:
            fields["filePrefix"] = str(file_prefix)
        self._interval = interval
        self._name_prefix = re.sub(r"[^A-Za-z0-9_]+", "_", name_prefix)[:40] or "_"
        self._registered: dict = {}
        self._counts: dict = collections.defaultdict(collections.Counter)
        self._totals: dict = collections.defaultdict(collections.Counter)
        self._written_at_ms = 0.0
        self._process_id = os.getpid()
        self._writer = _Writer(os.path.abspath(run), fields, max_queue_bytes, max_disk_bytes)
        atexit.register(self.close)
        _sigterm.guard(self._writer)

    @property
    def dropped(self) -> int:
        """How many values could not be written so far."""
        return self._writer.dropped

    def register(self, values: Mapping[str, Any], key_prefix: str = "") -> None:
        """Copies values for the next save. A key's new value replaces its last; its counts add up."""
        self._registered.update(self._take(values, key_prefix))

    def is_due(self, step: int) -> bool:
        """Whether `end_step` would save this step: a way to skip making samples that nobody will see."""
        return step % self._interval == 0

    def end_step(self, step: int) -> None:
        """Ends a training step, and saves what is registered if the step is due."""
        if self.is_due(step):
            self.end_pass("train", step)

    def end_pass(self, phase: str, step: int, last: bool = False) -> None:
        """Ends an "eval" or "test" pass, and saves what is registered. `last` also points "step-last" at it."""
        self._submit(phase, step, self._registered, last)
        self._registered = {}

    def save(self, step: int, values: Mapping[str, Any], phase: str = "train") -> None:
        """Saves values at once, whatever the interval. What is registered stays."""
        self._submit(phase, step, self._take(values, ""), False)

    def flush(self, timeout: float | None = None) -> bool:
        """Waits until all that was saved is in its files, where a kill cannot lose it. False on a timeout."""
        return self._writer.flush(timeout)

    def close(self, timeout: float | None = 60) -> None:
        """Flushes, and records what was dropped. Runs by itself when the process ends."""
        # A forked child, such as a data loader's worker, has no writer thread.
        if os.getpid() != self._process_id:
            return
        atexit.unregister(self.close)
        self._writer.settle(timeout)
        _sigterm.release(self._writer)

    def __enter__(self) -> Probe:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _take(self, values: Mapping[str, Any], key_prefix: str) -> dict:
        taken = {
            f"{key_prefix}_{key}" if key_prefix else str(key): value
            if isinstance(value, ProbeData)
            else ProbeData(value)
            for key, value in values.items()
        }
        for key, data in taken.items():
            if data.distribute is not None:
                self._counts[key].update(data.distribute)
                self._totals[key].update(data.distribute)
        return taken

    def _submit(self, phase: str, step: int, values: dict, last: bool) -> None:
        if phase not in ("train", "eval", "test") or int(step) < 0:
            raise ValueError('phase must be "train", "eval" or "test", and step must not be negative')
        entries = [{"key": key, **data.fields, "tensors": data.tensors} for key, data in values.items()]
        for entry, data in zip(entries, values.values()):
            if data.distribute is not None:
                entry["counts"] = list(self._counts.pop(entry["key"], {}).items())
                entry["totals"] = list(self._totals[entry["key"]].items())
        start = os.path.join(phase, self._name_prefix)
        pointer = (f"{start}-last.json", int(step)) if last and self.rank == 0 else None
        # Two saves within a tick of the clock must still have an order.
        self._written_at_ms = max(time.time() * 1000, self._written_at_ms + 0.01)
        self._writer.submit(_Job(f"{start}-{int(step)}", entries, self._written_at_ms, pointer))
        if os.getpid() == self._process_id and not _sigterm.guard(self._writer):
            self.flush(_SIGTERM_FLUSH_SECONDS)
