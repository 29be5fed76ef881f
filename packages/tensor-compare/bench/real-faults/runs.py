"""The ways in which a model is run. Each takes a dumper's folder, the model and its input."""

import multiprocessing
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import torch
import torch.distributed as dist
from diag_dump import Dumper
from torch.distributed.device_mesh import DeviceMesh, init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module


def attached(
    folder: str, model: torch.nn.Module, parallel: dict | None = None, names: str = "", **options: object
) -> Dumper:
    dumper = Dumper(folder, parallel=parallel, names=names)
    dumper.attach(model, **options)
    return dumper


@torch.no_grad()
def forward(folder: str, model: torch.nn.Module, x: torch.Tensor, **options: object) -> None:
    attached(folder, model, **options)
    model(x.to(next(model.parameters()).dtype) if x.is_floating_point() else x)


with_inputs = partial(forward, inputs=True)
# Of a mixture of experts: the router's scores, and the block's output.
without_choices = partial(forward, names=r"^(?!.*(gate\.output\.[12]|experts))")


def autocast(folder: str, model: torch.nn.Module, x: torch.Tensor) -> None:
    with torch.autocast("cpu", torch.bfloat16):
        forward(folder, model, x)


def compiled(folder: str, model: torch.nn.Module, x: torch.Tensor) -> None:
    model = torch.compile(model, backend="aot_eager")
    forward(folder, model, x)


def pad(ids: torch.Tensor, side: str) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The ids, mask and positions, with the second sequence 6 tokens shorter."""
    ids, mask = ids.clone(), torch.ones_like(ids)
    ids[1, -6:], mask[1, -6:] = 0, 0
    if side == "left":
        ids[1], mask[1] = ids[1].roll(6), mask[1].roll(6)
    return ids, mask, (mask.cumsum(1) - 1).clamp(min=0)


def padded(side: str, gives_mask: bool = True) -> Callable:
    @torch.no_grad()
    def run(folder: str, model: torch.nn.Module, ids: torch.Tensor) -> None:
        ids, mask, positions = pad(ids, side)
        attached(folder, model)
        model(ids, position_ids=positions, **({"attention_mask": mask} if gives_mask else {}))

    return run


def decoding(position_at: Callable = lambda place: place) -> Callable:
    @torch.no_grad()
    def run(folder: str, model: torch.nn.Module, ids: torch.Tensor) -> None:
        attached(folder, model)
        cache = model(ids[:, :16]).past_key_values
        for place in range(16, ids.shape[1]):
            model(ids[:, place : place + 1], past_key_values=cache, position_ids=torch.tensor([[position_at(place)]]))

    return run


def padded_decoding(counts_padding: bool = False) -> Callable:
    @torch.no_grad()
    def run(folder: str, model: torch.nn.Module, ids: torch.Tensor) -> None:
        ids, mask, positions = pad(ids, "left")
        if counts_padding:
            positions[:, 16:] = torch.arange(16, ids.shape[1])
        dumper, cache = attached(folder, model), None
        for start, end in pairwise([0, *range(16, ids.shape[1] + 1)]):
            given = {"attention_mask": mask[:, :end], "position_ids": positions[:, start:end]}
            cache = model(ids[:, start:end], past_key_values=cache, **given).past_key_values
            dumper.step()

    return run


def training(pieces: int = 1, divisor: int | None = None, parallel: dict | None = None) -> Callable:
    def run(folder: str, model: torch.nn.Module, ids: torch.Tensor) -> None:
        attached(folder, model, parallel, gradients=True)
        for piece in ids.chunk(pieces):
            (model.train()(piece, labels=piece, use_cache=False).loss / (divisor or pieces)).backward()

    return run


def on_two_ranks(job: Callable) -> Callable:
    def run(folder: str, model: torch.nn.Module, ids: torch.Tensor) -> None:
        def main(rank: int) -> None:
            dist.init_process_group("gloo", init_method=f"file://{folder}.store", rank=rank, world_size=2)
            job(folder, model, ids, rank, init_device_mesh("cpu", (2,)))
            dist.barrier()

        ranks = [multiprocessing.get_context("fork").Process(target=main, args=(rank,)) for rank in range(2)]
        for process in ranks:
            process.start()
        for process in ranks:
            process.join()
        if any(process.exitcode for process in ranks):
            raise RuntimeError(f"a rank failed in {folder}")

    return run


def tensor_parallel(spoil: Callable = lambda model, rank: None) -> Callable:
    def job(folder: str, model: torch.nn.Module, ids: torch.Tensor, rank: int, mesh: DeviceMesh) -> None:
        plan = {f"self_attn.{part}_proj": ColwiseParallel() for part in "qkv"}
        plan |= {"mlp.gate_proj": ColwiseParallel(), "mlp.up_proj": ColwiseParallel()}
        plan |= {"self_attn.o_proj": RowwiseParallel(), "mlp.down_proj": RowwiseParallel()}
        model.set_attn_implementation("sdpa")
        for layer in model.model.layers:
            parallelize_module(layer, mesh, plan)
        with torch.no_grad():
            spoil(model, rank)
        training(parallel={"tp": (rank, 2)})(folder, model, ids)

    return on_two_ranks(job)


def data_parallel(sharded: bool, sums: bool = False) -> Callable:
    def job(folder: str, model: torch.nn.Module, ids: torch.Tensor, rank: int, mesh: DeviceMesh) -> None:
        wrapped = fully_shard(model, mesh=mesh) if sharded else torch.nn.parallel.DistributedDataParallel(model)
        if sums:
            wrapped.register_comm_hook(None, _add_up)
        training(parallel={"dp": (rank, 2)})(folder, wrapped, ids[rank : rank + 1])

    return on_two_ranks(job)


def _add_up(_: object, bucket: dist.GradBucket) -> torch.futures.Future[torch.Tensor]:
    return dist.all_reduce(bucket.buffer(), async_op=True).get_future().then(lambda done: done.value()[0])
