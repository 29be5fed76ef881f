"""Records what a model produces, for `diag probe`. One file that needs only Python 3.9. MIT licence.

    from diag_probe import Probe, ProbeData

    probe = Probe("runs/fox", interval=100)
    probe.watch(model, optimizer)
    for step in range(steps):
        ...
        probe.register({"loss": loss})
        if probe.is_due(step):
            probe.register({"samples": ProbeData(images, is_image=True, build_label=prompts)})
        probe.end_step(step)
    probe.close()

In place of TensorBoard: `from diag_probe import SummaryWriter`.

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
import functools
import glob
import importlib.util
import io
import itertools
import json
import math
import numbers
import os
import re
import shlex
import shutil
import signal
import struct
import sys
import threading
import time
import warnings
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

__all__ = ["Probe", "ProbeData", "SummaryWriter"]

# ---- Limits ----------------------------------------------------------------------------------------------------------

_MAX_NESTING = 64
_MAX_EXACT_INTEGER = 2**53 - 1
_MAX_QUEUED_RECORDS = 10_000
_MAX_QUEUED_LOG_BYTES = 256 * 2**20
_MAX_LAYOUTS = 1000
_LOG_FILE_BYTES = 2 * 2**20
# Saves wait this long for company, so that a quick trainer does not open a file at each step.
_LOG_PAUSE_SECONDS = 0.2
# A SummaryWriter's step is over when another begins, or after this long.
_OPEN_STEP_SECONDS = 1
_MAX_WATCH_COPY_BYTES = 256 * 2**20
_MAX_HELD_OUTPUT_BYTES = 64 * 2**20
_MAX_HELD_OUTPUTS = 2**16
_MAX_ACCUMULATED_STEPS = 64
_COLORMAPS = ("viridis", "magma", "inferno", "plasma", "turbo", "gray")
# torchrun and Kubernetes kill 30 s after SIGTERM, and the trainer's own handler needs time too.
_SIGTERM_FLUSH_SECONDS = 10
_DTYPES = re.compile(r"bool|u?int(8|16|32|64)|b?float16|float(32|64)|complex(32|64|128)|float8_e(4m3fn|5m2)(uz|fnuz)?")


# ---- Values: copies of tensors, pictures and plain data, and ProbeData -----------------------------------------------


class _Tensor(NamedTuple):
    path: list
    dtype: str
    shape: list
    data: memoryview
    owner: Any  # keeps the memory behind `data` alive
    is_mask: bool = False

    def __reduce__(self) -> tuple:
        return _restore_tensor, (self.path, self.dtype, self.shape, bytes(self.data), self.is_mask)


def _restore_tensor(path: list, dtype: str, shape: list, data: bytes, is_mask: bool = False) -> _Tensor:
    return _Tensor(path, dtype, shape, memoryview(data), None, is_mask)


def _is_a(value: Any, module: str, name: str) -> bool:
    """Imports nothing: a trainer that has such a value has its module too."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _render_figure(figure: Any) -> Any:
    from PIL import Image  # matplotlib needs it too

    file = io.BytesIO()
    figure.savefig(file, format="png")
    return Image.open(file).convert("RGB")


def _copy_picture(picture: Any, path: list) -> tuple[_Tensor, list | None]:
    """A PIL picture of any mode as grey, RGB or RGBA, and its range where the dtype does not tell it."""
    shape = [picture.height, picture.width]
    if picture.mode.startswith("I;16"):
        order = {"B": "big", "N": sys.byteorder}.get(picture.mode[-1], "little")
        data = bytearray(picture.tobytes())
        if order == "big":
            data[0::2], data[1::2] = data[1::2], data[0::2]
        return _restore_tensor(path, "uint16", shape, bytes(data)), [0, 65535]
    if picture.mode in ("I", "F"):
        low, high = picture.getextrema()
        tops = [top for top in (1, 255, 65535) if low >= 0 and high <= top and (top > 1 or picture.mode == "F")]
        found = [0, tops[0]] if tops else [low, high] if -math.inf < low < high < math.inf else None
        return _restore_tensor(path, "int32" if picture.mode == "I" else "float32", shape, picture.tobytes()), found
    if picture.mode == "La":
        picture = picture.convert("LA")
    has_alpha = picture.mode in ("LA", "PA", "RGBA", "RGBa") or "transparency" in picture.info
    mode = "RGBA" if has_alpha else "L" if picture.mode in ("1", "L") else "RGB"
    channels = [] if mode == "L" else [len(mode)]
    return _restore_tensor(path, "uint8", shape + channels, picture.convert(mode).tobytes()), None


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

    def __init__(self, value: Any, are_labels: bool = False) -> None:
        self._are_labels = are_labels
        self.picture_count = 0
        self.picture_range: list | None = None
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
        if _is_a(node, "matplotlib.figure", "Figure"):
            node = _render_figure(node)
        if _is_a(node, "PIL.Image", "Image"):
            self._add_picture(node, path)
            return None
        tensor = _copy_tensor(node, path)
        if tensor is not None and tensor.shape:
            self.tensors.append(tensor)
            return None
        # A tensor without axes is a number, such as a loss. Arrays of text are lists.
        if hasattr(node, "tolist"):
            return self._visit(node.tolist(), path)
        raise TypeError(f"a {type(node).__name__} cannot be recorded: pass tensors, plain values, lists or dicts")

    def _add_picture(self, picture: Any, path: list) -> None:
        if self._are_labels and picture.mode == "P":
            tensor, found = _restore_tensor(path, "uint8", [picture.height, picture.width], picture.tobytes()), None
        else:
            tensor, found = _copy_picture(picture, path)
        self.tensors.append(tensor)
        self.picture_count += 1
        self.picture_range = self.picture_range or found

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


def _by_channel(value: Any) -> list | None:
    if value is None:
        return None
    value = value.reshape(-1).tolist() if hasattr(value, "reshape") else value
    figures = [float(one) for one in value] if isinstance(value, (list, tuple)) else [float(value)]
    if not figures or not all(map(math.isfinite, figures)):
        raise ValueError("mean and std must be finite numbers")
    return figures


class ProbeData:
    """A value and how to show it. The first eight arguments are those of SCEPTER's ProbeData.

    data: tensors, arrays, PIL pictures, matplotlib figures or plain values, alone or in lists, tuples and dicts.
        It is copied at once.
    is_image, is_video: show the tensors as pictures, or as clips at `fps`. Otherwise they are kept as arrays.
    build_html: add the viewer's link to the log value. The viewer shows every key in any case.
    build_label: one text for all items, or texts in the shape of the data, with a list for a batch.
    view_distribute: count the values as categories.
    is_presave: accepted for compatibility. To save a value early, pass it to `Probe.save`.
    layout: the axes, such as "BCHW", where the shape allows more than one reading.
    value_range: the values of black and white, where they are not (0, 1) or (-1, 1).
    caption: a text for the key as a whole.
    is_mask: the values are class labels, and each gets a colour.
    mask: class labels to draw over the pictures, in the form of `data` without its channels. Class 0 is clear.
    mean, std: the normalisation to undo, as one number or one for each channel.
    colormap: "viridis", "magma", "inferno", "plasma", "turbo" or "gray", for depth or a spectrogram. Without
        `value_range`, it spans the values of this step.
    sample_rate: the tensors are sound in [-1, 1], as [T], [C, T], [T, C], [B, T] or [B, C, T].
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
        is_mask: bool = False,
        mask: Any = None,
        mean: Any = None,
        std: Any = None,
        colormap: str | None = None,
        sample_rate: float | None = None,
    ) -> None:
        if colormap is not None and colormap not in _COLORMAPS:
            raise ValueError(f"colormap must be one of {', '.join(_COLORMAPS)}")
        if sample_rate is not None and not 1 <= sample_rate <= 1e6:
            raise ValueError("sample_rate must lie between 1 and 1,000,000")
        if not 0.001 <= fps <= 1000:
            raise ValueError("fps must lie between 0.001 and 1000")
        if value_range is not None and not -math.inf < value_range[0] < value_range[1] < math.inf:
            raise ValueError("value_range must be (low, high), with low below high")
        parts = _Parts(data, is_mask)
        masks = [] if mask is None else _Parts(mask, True).tensors
        if mask is not None and len(masks) != len(parts.tensors):
            raise ValueError("mask needs one tensor for each tensor of the data")
        self.tensors = parts.tensors + [tensor._replace(is_mask=True) for tensor in masks]
        if value_range is None and colormap is None:
            value_range = parts.picture_range
        is_shown = is_mask or masks or colormap or mean is not None or std is not None
        is_image = is_image or (not is_video and bool(is_shown or 0 < parts.picture_count == len(parts.tensors)))
        self.distribute = _categories(parts) if view_distribute else None
        optional = {
            "layout": layout and str(layout),
            "range": None if value_range is None else [float(value_range[0]), float(value_range[1])],
            "caption": caption and str(caption),
            "labels": _Parts(build_label).plain,
            "classes": bool(is_mask) or None,
            "mean": _by_channel(mean),
            "std": _by_channel(std),
            "colormap": colormap,
            "sampleRate": None if sample_rate is None else float(sample_rate),
            "gallery": bool(build_html) or None,
            "nonFinite": parts.non_finite_count or None,
        }
        self.fields = {name: value for name, value in optional.items() if value is not None}
        self.fields.update(kind="image" if is_image else "video" if is_video else "array", fps=float(fps))
        if parts.plain_count or not parts.tensors:
            self.fields["value"] = parts.plain


# ---- Files: records, and the frames of a log -------------------------------------------------------------------------


@functools.cache
def _diag() -> str:
    """What the user can type to run diag. A wheel's is not on the PATH under `venv/bin/python train.py`."""
    if not shutil.which("diag") and importlib.util.find_spec("diag_toolbox"):
        return f"{shlex.quote(sys.executable)} -m diag_toolbox"
    return "diag"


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
    """A save that holds tensors."""

    folder: str
    entries: list  # of dicts, each with its "tensors"
    facts: dict


class _Frame(NamedTuple):
    """A save without tensors, or a note, for the log of its phase."""

    phase: str
    layout: bytes  # the frame that a file needs before its first such row
    payload: bytes
    value_count: int


class _Pointer(NamedTuple):
    path: str
    step: int


def _frame(payload: bytes) -> bytes:
    head = struct.pack("<II", len(payload), len(payload) ^ 0xFFFFFFFF)
    return head + payload + struct.pack("<I", zlib.crc32(payload))


def _json_bytes(document: Any) -> bytes:
    return json.dumps(document, allow_nan=False, separators=(",", ":")).encode()


class _Numbers(NamedTuple):
    """A dict of plain numbers, the commonest value after a number alone."""

    names: tuple
    values: tuple


def _taken(value: Any) -> float | _Numbers | ProbeData:
    """A copy of a value, in the cheapest form that holds it."""
    if type(value) is float or isinstance(value, ProbeData):
        return value
    if type(value) is dict and value and all(type(k) is str and type(v) is float for k, v in value.items()):
        return _Numbers(tuple(value), tuple(value.values()))
    data = ProbeData(value)
    plain = data.fields.get("value")
    if type(plain) in (int, float) or (isinstance(plain, str) and "nonFinite" in data.fields):
        return float(plain)
    if isinstance(plain, dict) and plain and all(type(one) in (int, float) for one in plain.values()):
        return _Numbers(tuple(plain), tuple(map(float, plain.values())))
    return data


def _is_non_finite(value: float | _Numbers | ProbeData) -> bool:
    if type(value) is float:
        return not math.isfinite(value)
    return not all(map(math.isfinite, value.values)) if type(value) is _Numbers else "nonFinite" in value.fields


def _entry(key: str, value: float | _Numbers | ProbeData) -> dict:
    if not isinstance(value, ProbeData):
        value = ProbeData(value if type(value) is float else dict(zip(*value)))
    return {"key": key, **value.fields, "tensors": value.tensors}


class _LogFile:
    """Appends to one phase's log, and starts a new file when the last is full or may end in half a frame."""

    def __init__(self, stem: str) -> None:
        self._stem = stem
        self._part = 0
        self._size = 0
        self._layouts: set = set()

    def append(self, frames: list) -> int:
        """Writes the first frames, as many as the file takes, and gives how many."""
        pieces = [] if self._size else [b"diag.probe.log 1\n"]
        size, count = self._size or len(pieces[0]), 0
        while count < len(frames) and size < _LOG_FILE_BYTES:
            _, layout, payload, _ = frames[count]
            pieces += [b"" if layout in self._layouts else layout, _frame(payload)]
            self._layouts.add(layout)
            size += len(pieces[-2]) + len(pieces[-1])
            count += 1
        path = f"{self._stem}.{self._part}.log"
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "ab") as file:
                if file.tell() != self._size:
                    raise OSError(f"{path} was changed or removed")
                file.write(b"".join(pieces))
        except OSError:
            self._start_new_file()
            raise
        self._size = size
        if size >= _LOG_FILE_BYTES:
            self._start_new_file()
        return count

    def _start_new_file(self) -> None:
        self._part, self._size, self._layouts = self._part + 1, 0, set()


def _tensor_bytes(entry: dict) -> int:
    return sum(tensor.data.nbytes for tensor in entry["tensors"])


# ---- The writer's thread and its queue -------------------------------------------------------------------------------


class _Writer:
    """Writes logs and records from a thread of its own, within a bound on memory and one on disk."""

    def __init__(
        self, run: str, name_prefix: str, record_fields: dict, max_queue_bytes: int, max_disk_bytes: int
    ) -> None:
        self.dropped = 0
        self._name_prefix = name_prefix
        self._run = run
        self._record_fields = {**record_fields, "writer": os.urandom(6).hex()}
        self._max_queue_bytes = max_queue_bytes
        self._max_disk_bytes = max_disk_bytes
        self._jobs: collections.deque = collections.deque()
        self._job_count = 0
        self._last_place: tuple | None = None  # the phase and step of the last save
        self._written_at_ms = 0.0
        self._layouts: dict = {}  # each layout's number and frame
        self._layout_ids = itertools.count()
        self._logs: dict = {}
        self._queued_log_bytes = 0
        self._open_step: tuple | None = None  # its number, its values, and when it began
        self._flush_count = 0
        self._is_marked = False
        self._is_hurried = False
        self._queued_bytes = 0
        self._dropped_on_record = 0
        self._unencoded: dict = {}  # the bytes of raw tensors, by the path of their pending record
        self._changed = threading.Condition()
        threading.Thread(target=self._work, name="diag-probe", daemon=True).start()

    def save(self, phase: str, step: int, values: dict, counts: dict | None = None, unscheduled: bool = False) -> None:
        """`counts` has the categories of some keys."""
        with self._changed:
            self._end_open_step()
            self._last_place = (phase, step)
            others = {key: _entry(key, value) for key, value in values.items() if isinstance(value, ProbeData)}
            for key, fields in (counts or {}).items():
                others[key].update(fields)
            if any(entry["tensors"] for entry in others.values()):
                entries = [others.get(key) or _entry(key, value) for key, value in values.items()]
                self._queue_job(phase, step, entries, unscheduled)
            else:
                self._queue_row(phase, step, values, others, unscheduled)
            self._changed.notify_all()

    def add_to_step(self, step: int, key: str, value: Any) -> bool:
        """Gathers the values of a training step that come one by one into one save. False for its first value."""
        with self._changed:
            if self._open_step and (self._open_step[0] != step or key in self._open_step[1]):
                self._end_open_step()
            was_open = self._open_step is not None
            if not was_open:
                self._open_step = (step, {}, time.monotonic())
                self._changed.notify_all()
            self._open_step[1][key] = value
            return was_open

    def note_resume(self, step: int, keys: list | str) -> None:
        with self._changed:
            note = {"step": step, "writtenAtMs": self._now_ms(), "resumes": keys}
            self._queue_frame(_Frame("train", b"", b"N" + _json_bytes(note), 0))

    def point_at(self, phase: str, step: int) -> None:
        with self._changed:
            self._jobs.append(_Pointer(os.path.join(self._run, phase, f"{self._name_prefix}-last.json"), step))
            self._changed.notify_all()

    def flush(self, timeout: float | None) -> bool:
        with self._changed:
            self._end_open_step()
            self._flush_count += 1
            self._changed.notify_all()
            try:
                return self._changed.wait_for(lambda: not self._jobs, timeout)
            finally:
                self._flush_count -= 1

    def settle(self, timeout: float | None) -> bool:
        """Flushes, and records the drops that no record has counted yet."""
        if not self.flush(timeout):
            return False
        if self._last_place and self.dropped > self._dropped_on_record:
            self.save(*self._last_place, {})
        return self.flush(timeout)

    def hurry(self, timeout: float) -> None:
        """For a process about to die on a slow disk: drops and counts the queued tensors, to save the plain values."""
        self._is_hurried = True
        self.settle(timeout)

    def _now_ms(self) -> float:
        # Two saves within a tick of the clock must still have an order.
        self._written_at_ms = max(time.time() * 1000, self._written_at_ms + 0.001)
        return self._written_at_ms

    def _end_open_step(self) -> None:
        if self._open_step:
            (step, values, _), self._open_step = self._open_step, None
            self.save("train", step, values)

    def _queue_job(self, phase: str, step: int, entries: list, unscheduled: bool) -> None:
        if self._job_count >= _MAX_QUEUED_RECORDS:
            self._drop(len(entries), "the queue is full")
            return
        entries = self._within(entries, self._max_queue_bytes - self._queued_bytes, "the queue is full")
        self._queued_bytes += sum(map(_tensor_bytes, entries))
        self._job_count += 1
        facts = {"writtenAtMs": self._now_ms(), **({"unscheduled": True} if unscheduled else {})}
        self._jobs.append(_Job(os.path.join(phase, f"{self._name_prefix}-{step}"), entries, facts))

    def _queue_row(self, phase: str, step: int, values: dict, others: dict, unscheduled: bool) -> None:
        names, figures = [], []
        for key, value in values.items():
            if type(value) is float:
                names.append(key)
                figures.append(value)
            elif type(value) is _Numbers:
                names.append((key, value.names))
                figures += value.values
        layout_id, layout = self._layout(tuple(names), tuple(others), unscheduled)
        # The count of dropped values is filled in when the row is written.
        row = struct.pack(f"<cIddI{len(figures)}d", b"R", layout_id, step, self._now_ms(), 0, *figures)
        rest = _json_bytes([{**entry, "tensors": None} for entry in others.values()]) if others else b""
        self._queue_frame(_Frame(phase, layout, row + rest, len(values)))

    def _layout(self, names: tuple, others: tuple, unscheduled: bool) -> tuple:
        found = self._layouts.get((names, others, unscheduled))
        if found is None:
            if len(self._layouts) >= _MAX_LAYOUTS:
                self._layouts.clear()
            groups = [[[name]] if isinstance(name, str) else [[name[0], part] for part in name[1]] for name in names]
            layout = {"id": next(self._layout_ids), "worldSize": self._record_fields["worldSize"]}
            layout.update(unscheduled=unscheduled, numbers=list(itertools.chain(*groups)), others=others)
            found = self._layouts[names, others, unscheduled] = (layout["id"], _frame(b"L" + _json_bytes(layout)))
        return found

    def _queue_frame(self, frame: _Frame) -> None:
        if self._queued_log_bytes >= _MAX_QUEUED_LOG_BYTES:
            self._drop(frame.value_count, "the queue is full")
            return
        self._queued_log_bytes += len(frame.payload)
        self._jobs.append(frame)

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
            batch = self._await_batch()
            first = batch[0]
            if isinstance(first, _Frame):
                self._append_or_drop(batch)
            elif isinstance(first, _Job):
                self._write_or_drop(first)
            else:
                with contextlib.suppress(OSError):
                    _write_pointer(*first)
            with self._changed:
                for job in batch:
                    self._jobs.popleft()
                    self._queued_log_bytes -= len(job.payload) if isinstance(job, _Frame) else 0
                if isinstance(first, _Job):
                    self._queued_bytes -= sum(map(_tensor_bytes, first.entries))
                    self._job_count -= 1
                self._changed.notify_all()

    def _await_batch(self) -> list:
        """The first job, or all the frames up to the next job. They stay in the queue until they are written."""
        with self._changed:
            while not self._jobs:
                self._changed.wait(_OPEN_STEP_SECONDS if self._open_step else None)
                if self._open_step and time.monotonic() - self._open_step[2] >= _OPEN_STEP_SECONDS:
                    self._end_open_step()
            if not isinstance(self._jobs[0], _Frame):
                return [self._jobs[0]]
            self._changed.wait_for(lambda: self._flush_count or self._job_count, _LOG_PAUSE_SECONDS)
            return list(itertools.takewhile(lambda job: isinstance(job, _Frame), self._jobs))

    def _append_or_drop(self, batch: list) -> None:
        for phase in {frame.phase for frame in batch}:
            stem = f"{phase}.rank-{self._record_fields['rank']}.{self._record_fields['writer']}"
            log = self._logs.setdefault(phase, _LogFile(os.path.join(self._run, "numbers", stem)))
            frames = [frame for frame in batch if frame.phase == phase]
            try:
                self._mark_run()
                while frames:
                    untold = self.dropped - self._dropped_on_record if frames[0].layout else 0
                    if untold:
                        row = frames[0].payload
                        frames[0] = frames[0]._replace(payload=row[:21] + struct.pack("<I", untold) + row[25:])
                    del frames[: log.append(frames)]
                    self._dropped_on_record += untold
            except Exception as error:
                self._drop(sum(frame.value_count for frame in frames), f"writing failed: {error}")

    def _mark_run(self) -> None:
        """A run of version 1 becomes one of version 2, which an older diag refuses and so cannot half check."""
        run_file = os.path.join(self._run, "probe-run.json")
        if os.path.exists(run_file):
            if self._is_marked:
                return
            with open(run_file, "rb") as file:
                self._is_marked = not re.search(rb'"diag.probe.run",\s*"version":\s*1\b', file.read(256))
            if self._is_marked:
                return
        _write_json(run_file, {"schema": {"name": "diag.probe.run", "version": 2}})
        self._is_marked = True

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
        entries = self._within(entries, room_bytes, f"max_disk_bytes of raw tensors await `{_diag()} probe encode`")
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
            described = {"path": tensor.path, "file": file, "dtype": tensor.dtype, "shape": tensor.shape}
            return {**described, "isMask": True} if tensor.is_mask else described

        dropped = self.dropped
        try:
            record = {
                "schema": {"name": "diag.probe.pending", "version": 1},
                **self._record_fields,
                **job.facts,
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


# ---- SIGTERM ---------------------------------------------------------------------------------------------------------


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


# ---- Probe -----------------------------------------------------------------------------------------------------------


def _rank_and_world_size(rank: int = 0, world_size: int = 0) -> tuple[int, int]:
    """The arguments hold where nothing says otherwise."""
    distributed = sys.modules.get("torch.distributed")
    if distributed is not None and distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    rank = int(os.environ.get("RANK", os.environ.get("SLURM_PROCID", rank)))
    return rank, int(os.environ.get("WORLD_SIZE", world_size))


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
    A deep copy is the same Probe. In a forked process, or once unpickled, it writes files of its own.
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
            raise ValueError(f"run must be a folder; `{_diag()} probe sync --follow` copies it to a bucket")
        if interval < 1 or image_format not in ("jpg", "png", "webp"):
            raise ValueError('interval must be at least 1, and image_format one of "jpg", "png" and "webp"')
        if min(rank or 0, world_size or 0) < 0:
            raise ValueError("rank and world_size must not be negative")
        fields = {"format": image_format, "keepRaw": bool(keep_raw)}
        if file_prefix is not None:
            fields["filePrefix"] = str(file_prefix)
        name_prefix = re.sub(r"[^A-Za-z0-9_]+", "_", name_prefix)[:40] or "_"
        self._interval = interval
        self._given_place = (rank, world_size)
        self._settings = (os.path.abspath(run), name_prefix, fields, max_queue_bytes, max_disk_bytes)
        self.rank, self._world_size = 0, 0
        self._forget()
        self._start()
        self._is_guarded = True
        atexit.register(self.close)
        _sigterm.guard(self._writer)

    def __deepcopy__(self, memo: dict) -> Probe:
        return self

    def __getstate__(self) -> dict:
        return {name: getattr(self, name) for name in ("_interval", "_given_place", "_settings", "rank", "_world_size")}

    def __setstate__(self, state: dict) -> None:
        # Nothing is written until it saves, since it may only be part of a checkpoint.
        self.__dict__.update(state)
        self._forget()

    @property
    def dropped(self) -> int:
        """How many values could not be written so far."""
        return self._writer.dropped if self._has_writer() else 0

    def register(self, values: Mapping[str, Any], key_prefix: str = "") -> None:
        """Copies values for the next save. A key's new value replaces its last; its counts add up.

        So of a number that is registered at every step, one in each `interval` is kept, and no mean of them.
        A NaN or Inf among plain values is saved when its step ends, due or not, and so is the next sound value.
        """
        taken = self._take(values, key_prefix)
        self._registered.update(taken)
        for key, value in taken.items():
            if _is_non_finite(value):
                self._non_finite_keys.add(key)
                if key not in self._alarms or not _is_non_finite(self._alarms[key]):
                    self._alarms[key] = value
            elif key in self._non_finite_keys and key not in self._alarms:
                self._non_finite_keys.remove(key)
                self._alarms[key] = value

    def watch(self, model: Any, optimizer: Any, interval: int | None = None, name: str | None = None) -> None:
        """Records the weight, gradient and update norm of each layer, and the first module whose output is not finite.

        optimizer: the model's, or a list of them.
        interval: the steps between norms. By default the Probe's, but at least 10 and at most 100.
        name: starts the keys. By default nothing for the first model, and "model2" and so on for the others.

        Values are saved by `end_step`, or by `save` where that is never called. Outputs are looked at in each
        forward pass of training, unless the model is compiled. Where weights are sharded, as under FSDP2, their
        norms take a collective, so all ranks must watch.
        """
        if interval is None:
            interval = min(100, self._interval * math.ceil(10 / self._interval))
        if interval < 1:
            raise ValueError("interval must be at least 1")
        name = name or (f"model{len(self._watches) + 1}" if self._watches else "")
        optimizers = optimizer if isinstance(optimizer, (list, tuple)) else [optimizer]
        self._watches.append(_Watch(model, optimizers, interval, f"{name}/" if name else ""))

    def is_due(self, step: int) -> bool:
        """Whether `end_step` would save this step: a way to skip making samples that nobody will see."""
        return step % self._interval == 0

    def end_step(self, step: int) -> None:
        """Ends a training step, and saves what is registered if the step is due."""
        step = self._check_place("train", step)
        if self._last_step is None or step < self._last_step:
            keys = [*self._registered, *(key for watch in self._watches for key in watch.keys)]
            self._own_writer().note_resume(step, keys)
        watched = self._watched(step)
        self._last_step = step
        if self.is_due(step):
            self._registered.update(watched)
            self.end_pass("train", step)
            return
        self._save_alarms("train", step, {})
        if watched:
            self._submit("train", step, watched)

    def end_pass(self, phase: str, step: int, last: bool = False) -> None:
        """Ends an "eval" or "test" pass, and saves what is registered. `last` also points "step-last" at it."""
        step = self._check_place(phase, step)
        self._save_alarms(phase, step, self._registered)
        self._submit(phase, step, self._registered, last=last)
        self._registered = {}

    def save(self, step: int, values: Mapping[str, Any], phase: str = "train") -> None:
        """Saves values at once, whatever the interval. What is registered stays."""
        step = self._check_place(phase, step)
        watched = self._watched(step) if phase == "train" and self._last_step is None else {}
        self._submit(phase, step, {**self._take(values, ""), **watched})

    def flush(self, timeout: float | None = None) -> bool:
        """Waits until all that was saved is in its files, where a kill cannot lose it. False on a timeout."""
        return self._writer.flush(timeout) if self._has_writer() else True

    def close(self, timeout: float | None = 60) -> None:
        """Flushes, stops watching, and records what was dropped. Runs by itself when the process ends."""
        if not self._has_writer():
            return
        # A trainer that meets a NaN often raises before its step ends.
        step = 0 if self._last_step is None else self._last_step + 1
        self._alarms = {key: value for key, value in self._alarms.items() if _is_non_finite(value)}
        for watch in self._watches:
            self._alarms.update(watch.stop())
        self._watches = []
        self._save_alarms("train", step, {})
        self._is_guarded = False
        atexit.unregister(self.close)
        self._writer.settle(timeout)
        _sigterm.release(self._writer)

    def __enter__(self) -> Probe:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _forget(self) -> None:
        self._registered: dict = {}
        self._alarms: dict = {}
        self._non_finite_keys: set = set()
        self._counts: dict = collections.defaultdict(collections.Counter)
        self._totals: dict = collections.defaultdict(collections.Counter)
        self._watches: list = []
        self._last_step: int | None = None
        self._process_id: int | None = None

    def _start(self) -> None:
        found = _rank_and_world_size(self.rank, self._world_size)
        self.rank, self._world_size = (int(a if given is None else given) for a, given in zip(found, self._given_place))
        run, name_prefix, fields, *limits = self._settings
        self._writer = _Writer(run, name_prefix, {**fields, "rank": self.rank, "worldSize": self._world_size}, *limits)
        self._process_id = os.getpid()
        self._is_guarded = False

    def _has_writer(self) -> bool:
        return self._process_id == os.getpid()

    def _own_writer(self) -> _Writer:
        """A forked child, such as a data loader's worker, has none of its parent's threads."""
        if not self._has_writer():
            self._start()
        return self._writer

    def _secure(self) -> None:
        """Waits for the disk where neither `atexit` nor the SIGTERM handler will: a worker ends by `os._exit`."""
        if not self._is_guarded or not _sigterm.guard(self._writer):
            self.flush(_SIGTERM_FLUSH_SECONDS)

    def _take(self, values: Mapping[str, Any], key_prefix: str) -> dict:
        taken = {f"{key_prefix}_{key}" if key_prefix else str(key): _taken(value) for key, value in values.items()}
        for key, data in taken.items():
            if isinstance(data, ProbeData) and data.distribute is not None:
                self._counts[key].update(data.distribute)
                self._totals[key].update(data.distribute)
        return taken

    def _watched(self, step: int) -> dict:
        """The norms that are due. A module that was not finite is an alarm of its rank alone."""
        norms = {}
        for watch in self._watches:
            alarm = watch.take_alarm(bool(self._non_finite_keys))
            if alarm:
                self._own_writer().save("train", step, alarm, unscheduled=True)
            norms.update(watch.end_step(step))
        return norms

    def _save_alarms(self, phase: str, step: int, also_saved: dict) -> None:
        alarms = {key: value for key, value in self._alarms.items() if also_saved.get(key) is not value}
        self._alarms = {}
        if alarms:
            self._own_writer().save(phase, step, alarms, unscheduled=True)
            self._secure()

    @staticmethod
    def _check_place(phase: str, step: int) -> int:
        if phase not in ("train", "eval", "test") or not 0 <= int(step) <= _MAX_EXACT_INTEGER:
            raise ValueError('phase must be "train", "eval" or "test", and step must not be negative')
        return int(step)

    def _submit(self, phase: str, step: int, values: dict, last: bool = False) -> None:
        counted = [key for key in self._totals if getattr(values.get(key), "distribute", None) is not None]
        counts = {
            key: {"counts": list(self._counts.pop(key, {}).items()), "totals": list(self._totals[key].items())}
            for key in counted
        }
        self._own_writer().save(phase, step, values, counts)
        if last and self.rank == 0:
            self._writer.point_at(phase, step)
        self._secure()


# ---- Probe.watch: norms by layer, and the first output that is not finite --------------------------------------------


class _Hook:
    """A copy of the model, such as an EMA or a checkpoint, gets a hook that does nothing."""

    def __init__(self, action: Any = None, name: str = "") -> None:
        self._action = action
        self._name = name

    def __call__(self, module: Any, inputs: Any, output: Any) -> None:
        if self._action is not None and module.training:
            self._action(self._name, output)

    def __reduce__(self) -> tuple:
        return _Hook, ()


def _layer_name(name: str) -> str:
    """Without what DDP, torch.compile and checkpointing put into it."""
    return re.sub(r"^(module(\.|$))+|(_orig_mod|_\w+_wrapped_module)(\.|$)", "", name).rstrip(".") or "model"


def _layer_of(weight_name: str) -> str:
    return _layer_name(weight_name.rpartition(".")[0] or weight_name)


def _local(tensor: Any) -> Any:
    return (tensor.to_local() if hasattr(tensor, "to_local") else tensor).detach()


class _Watch:
    """Measures a model on its own device, and fetches all the figures of a step at once."""

    def __init__(self, model: Any, optimizers: list, interval: int, prefix: str) -> None:
        self._torch = torch = sys.modules["torch"]
        self._model = model
        self._interval = interval
        self._prefix = prefix
        self.keys = [f"{prefix}layer_{kind}_norm" for kind in ("weight", "grad", "update")]
        self._last_step: int | None = None
        self._is_due = True
        self._sample: tuple | None = None
        self._updated_layers: tuple = ()
        self._trained: set = set()  # the weights that have had a gradient
        self._is_all_frozen = False
        self._idle_steps = 0
        self._most_idle_steps = 0  # between two steps of the optimizer, as when gradients are accumulated
        self._outputs: list = []  # each module's name, its output or the sum of that, and the output's version
        self._held_bytes = 0
        self._overwritten: set = set()  # the modules whose output is later changed in place
        self._culprit: tuple | None = None
        self._last_culprit: str | None = None
        self._has_run = False
        self._is_compiling = getattr(getattr(torch, "compiler", None), "is_compiling", lambda: False)
        passive = (torch.nn.Dropout, torch.nn.Identity, torch.nn.Sequential, torch.nn.ModuleList)
        self._handles = [one.register_step_pre_hook(self._before_update) for one in optimizers]
        for name, module in model.named_modules():
            if not isinstance(module, torch.jit.ScriptModule) and (module is model or not isinstance(module, passive)):
                self._handles.append(module.register_forward_hook(_Hook(self._after_module, _layer_name(name))))

    def stop(self) -> dict:
        for handle in self._handles:
            handle.remove()
        return self.take_alarm(True)

    def take_alarm(self, is_suspect: bool) -> dict:
        """The first module that was not finite in this step, or a 0 for the last such module once all is well."""
        self._search_outputs(is_suspect)
        if not self._has_run:  # Only a forward pass can show that the model has recovered.
            return {}
        self._has_run = False
        name, value = self._culprit or (self._last_culprit, 0.0)
        # Once the weights are NaN the first layer is always to blame, which says nothing.
        name = self._last_culprit or name
        self._last_culprit, self._culprit = name if self._culprit else None, None
        return {f"{self._prefix}non_finite_output": _Numbers((name,), (value,))} if name else {}

    def end_step(self, step: int) -> dict:
        stride = 1 if self._last_step is None else max(1, step - self._last_step)
        was_due, self._last_step = step // self._interval > (step - stride) // self._interval, step
        self._idle_steps += 1
        is_idle = self._idle_steps > 3 * (self._most_idle_steps or _MAX_ACCUMULATED_STEPS)
        norms = {}
        if self._sample is not None:
            norms, self._sample = self._finish(*self._sample), None
        elif was_due and (self._is_all_frozen or is_idle):
            layers = self._updated_layers or ("model",)
            norms = {"layer_update_norm": _Numbers(layers, (0.0,) * len(layers))}
        self._is_due = self._is_due or (step + stride) // self._interval > step // self._interval
        return {self._prefix + key: value for key, value in norms.items() if value.names}

    def _after_module(self, name: str, output: Any) -> None:
        if self._is_compiling():
            return
        tensor_type = self._torch.Tensor
        while type(output) is not tensor_type and isinstance(output, (tuple, list, Mapping)) and output:
            output = next(iter(output.values() if isinstance(output, Mapping) else output))
        if type(output) is not tensor_type or not output.is_floating_point():
            return
        try:
            self._held_bytes += output.nbytes
            if self._held_bytes <= _MAX_HELD_OUTPUT_BYTES and name not in self._overwritten:
                self._outputs.append((name, output.detach(), output._version))
            else:
                self._outputs.append((name, self._sum(output.detach()), None))
        except RuntimeError:  # a sparse, nested or inference tensor
            return
        # The backward pass needs the memory. A model whose `forward` is never called is searched when its step ends.
        if name == "model" or len(self._outputs) >= _MAX_HELD_OUTPUTS:
            self._search_outputs(False)

    def _sum(self, tensor: Any) -> Any:
        """The cheapest way to one number that is NaN if any value is."""
        return tensor.sum(dtype=self._torch.float32)

    def _search_outputs(self, is_suspect: bool) -> None:
        """NaN spreads, so all outputs are looked at only if the model's own is not finite, or the trainer's loss."""
        outputs, self._outputs, self._held_bytes = self._outputs, [], 0
        self._overwritten.update(name for name, held, version in outputs if version not in (None, held._version))
        self._has_run = self._has_run or bool(outputs)
        if outputs and not self._culprit:
            last = [one for one in outputs if one[0] == outputs[-1][0]]
            # Under torch.func a tensor cannot outlive its transform.
            with contextlib.suppress(RuntimeError):
                if is_suspect or self._first_bad(last):
                    self._culprit = self._first_bad(outputs)

    def _first_bad(self, outputs: list) -> tuple | None:
        sums = self._stack([self._sum(held) for _, held, _ in outputs]).tolist()
        # -Inf alone is how attention and logits are masked.
        return next(((name, total) for (name, _, _), total in zip(outputs, sums) if not total < math.inf), None)

    def _stack(self, scalars: list) -> Any:
        device = scalars[0].device
        return self._torch.stack([one if one.device == device else one.to(device) for one in scalars])

    def _before_update(self, optimizer: Any, *_: Any) -> None:
        self._most_idle_steps = max(self._most_idle_steps, self._idle_steps)
        self._idle_steps = 0
        if not self._is_due:
            return
        named = [pair for pair in self._model.named_parameters() if pair[1].requires_grad]
        self._is_all_frozen = bool(self._trained) and not named
        if not named:
            return
        self._is_due = False
        weights = [_local(weight) for _, weight in named]
        grads = [own.new_zeros(1) if p.grad is None else _local(p.grad) for (_, p), own in zip(named, weights)]
        grad_squares = self._squares([grad.coalesce().values() if grad.is_sparse else grad for grad in grads])
        # A fused optimizer is handed gradients that are still scaled.
        if getattr(optimizer, "grad_scale", None) is not None:
            grad_squares = grad_squares / optimizer.grad_scale.to(grad_squares.device) ** 2
        # Of a large model, the update is estimated from every nth weight.
        stride = math.ceil(sum(own.numel() * own.element_size() for own in weights) / _MAX_WATCH_COPY_BYTES) | 1
        strides = [stride if own.numel() > 2**12 else 1 for own in weights]
        before = [own.reshape(-1)[::nth].clone() for own, nth in zip(weights, strides)]
        self._sample = (named, self._squares(weights), grad_squares, before, strides)

    def _squares(self, tensors: list) -> Any:
        """Each tensor's squared norm. Squares of half precision would overflow."""
        norm, narrow = self._torch.linalg.vector_norm, (self._torch.float16, self._torch.bfloat16)
        norms = [norm(one, dtype=self._torch.float32 if one.dtype in narrow else None).float() for one in tensors]
        return self._stack(norms).square()

    def _finish(self, named: list, weight_squares: Any, grad_squares: Any, before: list, strides: list) -> dict:
        changes = [old.sub_(_local(p).reshape(-1)[::nth]) for (_, p), old, nth in zip(named, before, strides)]
        update_squares = self._squares(changes) * weight_squares.new_tensor(strides)
        table = self._torch.stack([weight_squares, grad_squares, update_squares], dim=1)
        self._add_up_shards(table, [weight for _, weight in named])
        by_layer: dict = collections.defaultdict(lambda: [0.0, 0.0, 0.0])
        for (name, _), squares in zip(named, table.tolist()):
            layer = _layer_of(name)
            by_layer[layer] = [a + b for a, b in zip(by_layer[layer], squares)]
            if squares[1] != 0:
                self._trained.add(name)
        # A layer without a gradient is not expected to move.
        self._updated_layers = tuple(layer for layer, (_, grad, _) in by_layer.items() if grad != 0)
        listed = tuple(by_layer)
        # A frozen layer shows by its absence. A frozen weight would hide behind its bias, so it gets an update of 0.
        halted = tuple(
            _layer_name(name)
            for name, weight in self._model.named_parameters()
            if not weight.requires_grad and name in self._trained and _layer_of(name) in by_layer
        )
        columns = {"weight_norm": listed, "grad_norm": listed, "update_norm": self._updated_layers + halted}
        return {
            f"layer_{key}": _Numbers(layers, tuple(math.sqrt(by_layer[layer][index]) for layer in layers))
            for index, (key, layers) in enumerate(columns.items())
        }

    def _add_up_shards(self, table: Any, weights: list) -> None:
        """One collective for each axis of the mesh along which weights are sharded."""
        rows_by_axis: dict = collections.defaultdict(list)
        for row, weight in enumerate(weights):
            for axis, placement in enumerate(getattr(weight, "placements", ())):
                if not placement.is_replicate():
                    rows_by_axis[weight.device_mesh, axis].append(row)
        for (mesh, axis), rows in rows_by_axis.items():
            part = table[rows].to(mesh.device_type)
            self._torch.distributed.all_reduce(part, group=mesh.get_group(axis))
            table[rows] = part.to(table.device)


# ---- SummaryWriter ---------------------------------------------------------------------------------------------------


def _histogram(values: Any, bucket_count: int = 30) -> dict:
    """In the form that `diag probe import` gives TensorBoard's."""
    import numpy

    values = values.detach().float().cpu() if hasattr(values, "detach") else values
    values = numpy.asarray(values, dtype=float).reshape(-1)
    if values.size == 0:
        raise ValueError("a histogram needs values")
    sizes, edges = numpy.histogram(values[numpy.isfinite(values)], bucket_count)
    buckets = [[edge, size] for edge, size in zip(edges[1:].tolist(), sizes.tolist()) if size]
    return {"min": values.min(), "mean": values.mean(), "max": values.max(), "buckets": buckets}


class SummaryWriter:
    """Takes the calls of `torch.utils.tensorboard.SummaryWriter`, and records a probe run in `log_dir`.

    A value without `global_step` gets its tag's next number. `walltime` is not used. What a run cannot hold, such as
    a graph or a projector's embedding, is left out with a warning. Other keywords go to `Probe`, which is `probe`.
    """

    def __init__(
        self,
        log_dir: str | os.PathLike | None = None,
        comment: str = "",
        purge_step: int | None = None,
        max_queue: int = 10,
        flush_secs: int = 120,
        filename_suffix: str = "",
        **options: Any,
    ) -> None:
        log_dir = log_dir or options.pop("logdir", None)
        self.log_dir = log_dir or os.path.join("runs", time.strftime("%b%d_%H-%M-%S") + comment)
        self.probe = Probe(self.log_dir, **options)
        self._next_steps: dict = {}
        if purge_step is not None:
            self.probe._own_writer().note_resume(Probe._check_place("train", purge_step), "all")

    def add_scalar(self, tag: str, scalar_value: Any, global_step: int | None = None, *_: Any, **__: Any) -> None:
        self._add(tag, float(scalar_value.item() if hasattr(scalar_value, "item") else scalar_value), global_step)

    def add_scalars(
        self, main_tag: str, tag_scalar_dict: Mapping, global_step: int | None = None, walltime: Any = None
    ) -> None:
        for tag, value in tag_scalar_dict.items():
            self.add_scalar(f"{main_tag}/{tag}", value, global_step)

    def add_text(self, tag: str, text_string: str, global_step: int | None = None, walltime: Any = None) -> None:
        self._add(tag, ProbeData(text_string), global_step)

    def add_histogram(self, tag: str, values: Any, global_step: int | None = None, *_: Any, **__: Any) -> None:
        self._add(tag, ProbeData(_histogram(values)), global_step)

    def add_image(
        self, tag: str, img_tensor: Any, global_step: int | None = None, walltime: Any = None, dataformats: str = "CHW"
    ) -> None:
        layout = dataformats if len(getattr(img_tensor, "shape", ())) == len(dataformats) else None
        self._add(tag, ProbeData(img_tensor, is_image=True, layout=layout), global_step)

    def add_images(
        self, tag: str, img_tensor: Any, global_step: int | None = None, walltime: Any = None, dataformats: str = "NCHW"
    ) -> None:
        self.add_image(tag, img_tensor, global_step, walltime, dataformats)

    def add_video(
        self, tag: str, vid_tensor: Any, global_step: int | None = None, fps: float = 4, walltime: Any = None
    ) -> None:
        self._add(tag, ProbeData(vid_tensor, is_video=True, fps=fps, layout="BFCHW"), global_step)

    def add_audio(
        self, tag: str, snd_tensor: Any, global_step: int | None = None, sample_rate: int = 44100, walltime: Any = None
    ) -> None:
        self._add(tag, ProbeData(snd_tensor, sample_rate=sample_rate), global_step)

    def add_figure(
        self, tag: str, figure: Any, global_step: int | None = None, close: bool = True, walltime: Any = None
    ) -> None:
        self._add(tag, ProbeData(figure, is_image=True), global_step)
        if close and "matplotlib.pyplot" in sys.modules:
            for one in figure if isinstance(figure, list) else [figure]:
                sys.modules["matplotlib.pyplot"].close(one)

    def add_hparams(
        self,
        hparam_dict: Mapping,
        metric_dict: Mapping,
        hparam_domain_discrete: Any = None,
        run_name: Any = None,
        global_step: int | None = None,
    ) -> None:
        self.add_text("hparams", json.dumps(dict(hparam_dict), default=str), global_step)
        self.add_scalars("hparams", metric_dict, global_step)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("add_"):
            raise AttributeError(name)
        return lambda *_, **__: warnings.warn(f"diag probe does not record {name}", RuntimeWarning, stacklevel=2)

    def get_logdir(self) -> str | os.PathLike:
        return self.log_dir

    def flush(self) -> None:
        self.probe.flush()

    def close(self) -> None:
        self.probe.close()

    def __enter__(self) -> SummaryWriter:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _add(self, tag: str, value: float | ProbeData, step: int | None) -> None:
        probe, tag = self.probe, str(tag)
        step = Probe._check_place("train", self._next_steps.get(tag, 0) if step is None else step)
        self._next_steps[tag] = step + 1
        writer = probe._own_writer()
        is_new_step = not writer.add_to_step(step, tag, value)
        if is_new_step:
            for key, norms in probe._watched(step).items():
                writer.add_to_step(step, key, norms)
            probe._secure()
