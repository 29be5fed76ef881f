"""python peer.py make|spoil|rename|checkpoints|load|tuned DIR: the benchmark's inputs, and PyTorch as its peer."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors.torch import save_file

CHUNK = 2**18


def save(directory: Path, value: torch.Tensor, index: int, dims: str = "t h", rank: int = 0, tp: int = 1) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    axes = {
        "tp": (rank, tp),
        "pp": (0, 1),
        "moe_ep": (0, 1),
        "moe_tp": (rank, tp),
        "attn_tp": (rank, tp),
        "attn_dp": (0, 1),
    }
    info = {f"{axis}_{key}": number for axis, place in axes.items() for key, number in zip(("rank", "size"), place)}
    tags = {"step": 0, "rank": rank, "dump_index": index + 1, "name": "hidden", "layer_id": index}
    name = "___".join(f"{tag}={text}" for tag, text in tags.items())
    torch.save({"value": value, "meta": {**tags, "dims": dims, "sglang_parallel_info": info}}, directory / f"{name}.pt")


def make(root: Path) -> None:
    torch.manual_seed(0)
    for name, count, shape in (("big", 16, (2048, 4096)), ("one", 1, (32768, 4096)), ("small", 2000, (16, 256))):
        for index in range(count):
            values = torch.randn(shape)
            save(root / name / "baseline", values.bfloat16(), index)
            values = values.add_(torch.randn(shape), alpha=0.004).bfloat16()
            save(root / name / "target", values, index)


def spoil(root: Path) -> None:
    """Failing targets for the one large tensor. The sharded one is unexplained, so every kind is tried on it."""
    values = torch.load(next((root / "one/target").iterdir()))["value"]
    save(root / "one/scaled", 2 * values, 0)
    for rank, shard in enumerate(values.chunk(2, 1)):
        save(root / "one/sharded", shard.tanh().contiguous(), 0, "t h[tp]", rank, 2)


def rename(root: Path) -> None:
    """The small tensors as a model's modules, under one set of names and under another."""
    for side, source, name in (
        ("baseline", "baseline", "layers"),
        ("target", "target", "layers"),
        ("renamed", "target", "blocks"),
    ):
        (root / "named" / side).mkdir(parents=True)
        for path in (root / "small" / source).iterdir():
            saved = torch.load(path)
            index = saved["meta"]["layer_id"]
            module = f"{name}.{index // 10}.{name[0]}{index % 10}.output"
            torch.save(
                {"value": saved["value"], "meta": {}},
                root / "named" / side / f"step=0___rank=0___dump_index={index + 1}___name={module}.pt",
            )


def checkpoints(root: Path) -> None:
    """Two of 4 GiB, in 8 and in 4 shards."""
    weight = torch.randn(8192, 4096).bfloat16()
    for side, shards in (("baseline", 8), ("target", 4)):
        (root / side).mkdir(parents=True)
        files = {f"layers.{layer}.weight": f"model-{layer * shards // 64}.safetensors" for layer in range(64)}
        for file in set(files.values()):
            save_file(
                {key: weight.roll(int(key.split(".")[1]), 0) for key in files if files[key] == file}, root / side / file
            )
        (root / side / "model.safetensors.index.json").write_text(json.dumps({"weight_map": files}))


def pairs(root: Path, mmap: bool) -> Iterator[list[torch.Tensor]]:
    for path in sorted((root / "target").iterdir()):
        yield [torch.load(root / side / path.name, mmap=mmap)["value"] for side in ("baseline", "target")]


def load(root: Path) -> None:
    for pair in pairs(root, mmap=False):
        x, y = (tensor.double() for tensor in pair)
        print(float(1 - 2 * (x * y).sum() / (x * x + y * y).sum()))


def tuned(root: Path) -> None:
    for pair in pairs(root, mmap=True):
        error = energy = 0.0
        for chunks in zip(*(tensor.view(-1).split(CHUNK) for tensor in pair)):
            x, y = (chunk.float() for chunk in chunks)
            energy += float(x.dot(x) + y.dot(y))
            error += float(x.sub_(y).dot(x))
        print(error / energy)


{"make": make, "spoil": spoil, "rename": rename, "checkpoints": checkpoints, "load": load, "tuned": tuned}[sys.argv[1]](
    Path(sys.argv[2])
)
