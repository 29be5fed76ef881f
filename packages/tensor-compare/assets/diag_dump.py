"""Writes tensors for `diag tensor compare`. One file, which needs only PyTorch.

    from diag_dump import Dumper

    dumper = Dumper("dumps/baseline", parallel={"tp": (tp_rank, tp_size)})
    dumper.attach(model, dims={r"up_proj\\.output": "b s f[tp]", ".*": "b s h # tp:replicated"}, gradients=True)
    for batch in batches:
        model(batch).backward()
        dumper.dump("logits", logits, dims="b s v[tp]", layer_id=3)  # or anything else, by hand
        dumper.step()

Dims say how the ranks divide a tensor: `h[tp]` is concatenated, `h[tp:partial]` is added up, and `# tp:replicated`
is the same on every rank. The files are those of SGLang's dumper.
"""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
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

    def step(self) -> None:
        """Ends a step."""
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

    def attach(self, model: torch.nn.Module, *, dims: Mapping[str, str] | None = None, gradients: bool = False) -> None:
        """Dumps every module's output, as `<module path>.output`.

        With `gradients`, also the gradients of those outputs, and of the parameters as `grad__param__<path>`.
        `dims` maps regular expressions to dims; the first that is found in a name decides.
        """

        def dims_of(name: str) -> str | None:
            return next((text for pattern, text in (dims or {}).items() if re.search(pattern, name)), None)

        def output_hook(path: str) -> Callable[..., None]:
            def hook(_module: torch.nn.Module, _inputs: object, output: object) -> None:
                for name, tensor in _tensors_in(f"{path}.output" if path else "output", output):
                    self.dump(name, tensor, dims=dims_of(name), gradient=gradients)

            return hook

        def parameter_hook(name: str) -> Callable[[torch.Tensor], None]:
            return lambda grad: self._write(name, grad, dims_of(name), {}, self.current_step)

        for path, module in model.named_modules():
            self._handles.append(module.register_forward_hook(output_hook(path)))
        for path, parameter in model.named_parameters() if gradients else ():
            if parameter.requires_grad:
                self._handles.append(parameter.register_hook(parameter_hook(f"grad__param__{path}")))

    def detach(self) -> None:
        """Removes the hooks that `attach` added."""
        while self._handles:
            self._handles.pop().remove()

    def _wants(self, name: str, step: int) -> bool:
        return (self._steps is None or step in self._steps) and self._names.search(name) is not None

    def _write(self, name: str, value: Any, dims: str | None, tags: Mapping[str, object], step: int) -> None:
        if not self._wants(name, step):
            return
        rank, world_size = (dist.get_rank(), dist.get_world_size()) if _is_distributed() else (0, 1)
        with self._lock:
            self._count += 1
            key = {"step": step, "rank": rank, "dump_index": self._count, "name": name, **tags}
            if self._count == 1:
                self._prepare_directory(rank)
        if isinstance(value, torch.Tensor):
            local = value.to_local() if hasattr(value, "to_local") else value
            # A copy, since a view would save its whole storage.
            value = local.detach().to("cpu", copy=True)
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


def _is_distributed() -> bool:
    return dist.is_available() and dist.is_initialized()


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
