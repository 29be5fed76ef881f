"""Writes tensors for `diag tensor compare`. One file, which needs only PyTorch.

    from diag_dump import Dumper

    dumper = Dumper("dumps/baseline", parallel={"tp": (tp_rank, tp_size)})
    dumper.attach(model, dims={r"up_proj\\.output": "b s f[tp]", ".*": "b s h # tp:replicated"}, gradients=True)
    for batch in batches:
        model(batch).backward()
        dumper.dump("logits", logits, dims="b s v[tp]", layer_id=3)  # or anything else, by hand
        dumper.step()

Dims say how the ranks divide a tensor: `h[tp]` is concatenated, `h[tp:partial]` is added up, and `# tp:replicated`
is the same on every rank. DTensors, equal copies and parts along one dim need no dims.
The files are those of SGLang's dumper.

For two models in one process, with diag's wheel installed or `diag` on the PATH:

    from diag_dump import compare

    result = compare(reference, port, input_ids)
"""

from __future__ import annotations

import importlib.util
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Callable

import torch
import torch.distributed as dist

_RESERVED_TAGS = {"step", "rank", "dump_index", "name"}


class Dumper:
    """Dumps one process's values into `directory`, which all ranks of a run share.

    `names` is a regular expression that a name must contain to be dumped, and `steps` holds the steps to dump.
    `parallel` gives this process's `(rank, size)` on each axis, such as "tp", "cp", "dp" or "pp". Without it,
    dims can name the axis "world".
    """

    def __init__(
        self,
        directory: str | os.PathLike[str],
        *,
        names: str = "",
        steps: Container[int] | None = None,
        parallel: Mapping[str, tuple[int, int]] | None = None,
    ) -> None:
        self.directory = Path(directory)
        self.current_step = 0
        self._names = re.compile(names)
        self._steps = steps
        self._places: dict[str, int] = {}
        for axis, (rank, size) in (parallel or {}).items():
            if not 0 <= rank < size:
                raise ValueError(f"{axis} rank {rank} is outside a size of {size}")
            self._places |= {f"{axis}_rank": rank, f"{axis}_size": size}
        self._count = 0
        # Gradient hooks run on autograd's threads.
        self._lock = threading.Lock()
        self._handles: list[torch.utils.hooks.RemovableHandle] = []
        self._models: list[tuple[torch.nn.Module, Callable[[str], str | None], dict[int, torch.Tensor]]] = []

    def step(self) -> None:
        """Ends a step."""
        # Hooks miss the parameters that a wrapper has replaced since `attach`.
        for model, dims_of, watched in self._models:
            for path, parameter in model.named_parameters():
                if parameter.grad is not None and id(parameter) not in watched:
                    name = f"grad__param__{path}"
                    self._write_gradient(name, parameter.grad, dims_of(name))
        self.current_step += 1

    def dump(self, name: str, value: Any, *, dims: str | None = None, gradient: bool = False, **tags: object) -> None:
        """Writes a tensor or any other value. With `gradient`, its gradient follows as `grad__<name>`."""
        if reserved := _RESERVED_TAGS & tags.keys():
            raise ValueError(f"these tags are set by the dumper: {sorted(reserved)}")
        step = self.current_step
        self._write(name, value, dims, tags, step)
        if gradient and isinstance(value, torch.Tensor) and value.requires_grad and self._wants(f"grad__{name}", step):

            def write_gradient(grad: torch.Tensor) -> None:
                # A parameter outlives the step, and would gather a hook in each.
                handle.remove()
                self._write(f"grad__{name}", grad, _gradient_dims(dims), tags, step)

            handle = value.register_hook(write_gradient)

    def attach(
        self,
        model: torch.nn.Module,
        *,
        dims: Mapping[str, str] | None = None,
        gradients: bool = False,
        inputs: bool = False,
        optimizer: torch.optim.Optimizer | None = None,
    ) -> None:
        """Dumps every module's output, as `<module path>.output`, and the `attention_mask` that the model is given.

        With `inputs`, also each module's arguments, as `<module path>.input.<place or keyword>`.
        With `gradients`, also the gradients of the outputs, and of the parameters as `grad__param__<path>`.
        With `optimizer`, those of the parameters are dumped as its `step` finds them: unscaled and clipped.
        `dims` maps regular expressions to dims; the first that is found in a name decides.
        """

        def dims_of(name: str) -> str | None:
            return next((text for pattern, text in (dims or {}).items() if re.search(pattern, name)), None)

        def output_hook(path: str) -> Callable[..., None]:
            def hook(_module: torch.nn.Module, _inputs: object, output: object) -> None:
                for name, tensor in _tensors_in(f"{path}.output" if path else "output", output):
                    self.dump(name, tensor, dims=dims_of(name), gradient=gradients)

            return _outside_graphs(hook)

        def input_hook(path: str) -> Callable[..., None]:
            def hook(_module: torch.nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
                given = {**dict(enumerate(args)), **kwargs}
                for name, tensor in _tensors_in(f"{path}.input" if path else "input", given):
                    if inputs or (name == "input.attention_mask" and tensor.dim() == 2):
                        self.dump(name, tensor, dims=dims_of(name))

            return _outside_graphs(hook)

        def step_hook(*_: object) -> None:
            for path, parameter in model.named_parameters():
                if parameter.grad is not None:
                    self._write_gradient(f"grad__param__{path}", parameter.grad, dims_of(f"grad__param__{path}"))

        for path, module in model.named_modules():
            if inputs or not path:
                self._handles.append(module.register_forward_pre_hook(input_hook(path), with_kwargs=True))
            self._handles.append(module.register_forward_hook(output_hook(path)))
        if any(
            hasattr(module, "_orig_mod") or getattr(module, "_compiled_call_impl", None) for module in model.modules()
        ):
            # What was compiled before the hooks were added would never call them.
            torch.compiler.reset()
        if optimizer is not None:
            self._handles.append(optimizer.register_step_pre_hook(step_hook))
        elif gradients:
            for path, parameter in model.named_parameters():
                if parameter.requires_grad:
                    self._watch(f"grad__param__{path}", parameter, dims_of(f"grad__param__{path}"))
            self._models.append((model, dims_of, {id(parameter): parameter for parameter in model.parameters()}))

    def detach(self) -> None:
        """Removes the hooks that `attach` added."""
        while self._handles:
            self._handles.pop().remove()
        self._models.clear()

    def _watch(self, name: str, parameter: torch.Tensor, dims: str | None) -> None:
        """Writes `.grad` as each backward pass leaves it: accumulated, and reduced by DDP or FSDP."""
        latest = SimpleNamespace(step=None, index=None, is_due=False, unaccumulated=None, written=lambda: None)

        def write() -> None:
            gradient = parameter.grad if latest.unaccumulated is None else latest.unaccumulated
            if latest.is_due and gradient is not None:
                self._write_gradient(name, gradient, dims, latest.index)
                latest.written = weakref.ref(gradient)
            latest.is_due, latest.unaccumulated = False, None

        def note(unaccumulated: torch.Tensor | None) -> None:
            if not self._wants(name, self.current_step):
                return
            # A micro-batch that adds to the gradient of its step replaces that dump.
            adds = latest.is_due or (parameter.grad is not None and parameter.grad is latest.written())
            if not adds or latest.step != self.current_step:
                latest.step, latest.index = self.current_step, self._next_index()
            latest.is_due, latest.unaccumulated = True, unaccumulated
            _after_backward(write)

        # `torch.autograd.grad` calls only the first of these hooks, and FSDP2 only the second.
        self._handles.append(parameter.register_hook(note))
        self._handles.append(parameter.register_post_accumulate_grad_hook(lambda _: note(None)))

    def _write_gradient(self, name: str, gradient: torch.Tensor, dims: str | None, index: int | None = None) -> None:
        # No dims can say how FSDP divides a parameter.
        self._write(name, gradient, None if hasattr(gradient, "to_local") else dims, {}, self.current_step, index)

    def _next_index(self) -> int:
        with self._lock:
            self._count += 1
            if self._count == 1:
                self._prepare_directory(_rank_and_size()[0])
            return self._count

    def _wants(self, name: str, step: int) -> bool:
        return (self._steps is None or step in self._steps) and self._names.search(name) is not None

    def _write(
        self, name: str, value: Any, dims: str | None, tags: Mapping[str, object], step: int, index: int | None = None
    ) -> None:
        if not self._wants(name, step):
            return
        rank, world_size = _rank_and_size()
        key = {"step": step, "rank": rank, "dump_index": index or self._next_index(), "name": name, **tags}
        if isinstance(value, torch.Tensor):
            value = _copy_to_save(value.detach(), keep_placements=dims is None)
        meta = {**key, "world_rank": rank, "world_size": world_size, **self._places, **({"dims": dims} if dims else {})}
        path = self.directory / ("___".join(f"{tag}={text}" for tag, text in key.items()).replace("/", "_") + ".pt")
        # Renamed once whole, so that a killed job leaves no torn dump.
        draft = self.directory / f".{rank}-{key['dump_index']}.tmp"
        with draft.open("wb") as file:
            torch.save({"value": value, "meta": meta}, file)
        draft.replace(path)

    def _prepare_directory(self, rank: int) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        if any(self.directory.glob(f"step=*___rank={rank}___*.pt")):
            raise FileExistsError(f"{self.directory} holds an earlier run's dumps, which would mix with these")


def compare(
    baseline: torch.nn.Module,
    target: torch.nn.Module,
    *args: Any,
    flags: Sequence[str] = (),
    command: Sequence[str] | None = None,
    **kwargs: Any,
) -> dict[str, Any]:
    """Calls both models with the same arguments, prints where they part, and returns what `--json` gives."""
    with tempfile.TemporaryDirectory(prefix="diag-compare-") as folder:
        runs = [os.path.join(folder, side) for side in ("baseline", "target")]
        for run, model in zip(runs, (baseline, target)):
            dumper = Dumper(run)
            dumper.attach(model, inputs=True)
            try:
                with torch.no_grad(), torch.random.fork_rng():
                    model(*args, **kwargs)
            finally:
                dumper.detach()
        line = [*(command or _diag()), "tensor", "compare", *runs, *flags]
        text, document = (subprocess.run(line + more, capture_output=True, text=True) for more in ([], ["--json"]))
    if document.returncode not in (0, 1):
        raise RuntimeError(document.stderr.strip())
    print(text.stdout)
    return json.loads(document.stdout)


def _diag() -> list[str]:
    """A wheel's diag is not on the PATH under `venv/bin/python train.py`."""
    return [sys.executable, "-m", "diag_toolbox"] if importlib.util.find_spec("diag_toolbox") else ["diag"]


def _outside_graphs(hook: Callable[..., None]) -> Callable[..., None]:
    """Keeps torch.compile from tracing a hook, which writes files."""
    return torch.compiler.disable(hook)


def _rank_and_size() -> tuple[int, int]:
    return (dist.get_rank(), dist.get_world_size()) if dist.is_available() and dist.is_initialized() else (0, 1)


def _copy_to_save(tensor: Any, *, keep_placements: bool) -> torch.Tensor:
    """A copy, since a view would save its whole storage."""
    if not hasattr(tensor, "to_local"):
        return tensor.to("cpu", copy=True)
    local = tensor.to_local()
    local = local.wait() if hasattr(local, "wait") else local
    if not keep_placements:
        return local.to("cpu", copy=True)
    layout = {"shape": tensor.shape, "stride": tensor.stride(), "run_check": False}
    return type(tensor).from_local(local.clone(), tensor.device_mesh, tensor.placements, **layout)


def _after_backward(action: Callable[[], None]) -> None:
    """DDP and FSDP finish their reductions in callbacks of the engine. One queued from a callback comes after those."""
    queue = torch.autograd.Variable._execution_engine.queue_callback
    try:
        queue(lambda: queue(action))
    except RuntimeError:
        # Pipeline schedules have FSDP reduce outside of a backward pass.
        action()


def _gradient_dims(dims: str | None) -> str | None:
    """Every addend of a sum gets the whole gradient, so a partial axis becomes a replicated one."""
    partial_axes = re.findall(r"(\w+):partial", dims or "")
    if dims is None or not partial_axes:
        return dims
    rest = re.sub(r"\w+:partial,?", "", dims).replace(",]", "]").replace("[]", "")
    return " ".join([rest if "#" in rest else f"{rest} #", *(f"{axis}:replicated" for axis in partial_axes)])


def _tensors_in(name: str, value: object) -> Iterator[tuple[str, torch.Tensor]]:
    if isinstance(value, torch.Tensor):
        yield name, value
    elif isinstance(value, (Mapping, list, tuple)):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _tensors_in(f"{name}.{key}", item)
