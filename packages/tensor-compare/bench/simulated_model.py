"""A small decoder whose tensor parallelism is really computed, and a writer of its dumps under any layout."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import torch
from torch import Tensor
from torch.nn.functional import silu

VOCABULARY, WIDTH, HEADS, HEAD_SIZE, INNER = 48, 32, 4, 8, 64


@dataclass(frozen=True)
class Layout:
    tp: int = 1
    cp: int = 1
    pp: int = 1
    zigzag: bool = False


@dataclass
class Point:
    """One dump point, with a tensor per tensor-parallel rank. Those are copies, column shards or addends."""

    name: str
    layer: int
    division: str
    parts: list[Tensor]

    def whole(self) -> Tensor:
        if self.division == "copies":
            return self.parts[0].float()
        return (
            torch.cat(self.parts, 1).float() if self.division == "columns" else torch.stack(self.parts).float().sum(0)
        )


def forward(
    seed: int, tokens: int, layers: int, dtype: torch.dtype, tp: int, tap: Callable[[Point], None]
) -> list[Point]:
    """`tap` may change a point's parts, and the rest of the pass then sees the change."""
    generator = torch.Generator().manual_seed(seed)
    points: list[Point] = []

    def weight(rows: int, columns: int, split: int) -> tuple[Tensor, ...]:
        return (torch.randn(rows, columns, generator=generator) / math.sqrt(rows)).to(dtype).chunk(tp, split)

    def record(name: str, layer: int, division: str, parts: list[Tensor]) -> list[Tensor]:
        points.append(Point(name, layer, division, parts))
        tap(points[-1])
        return points[-1].parts

    embedding = torch.randn(VOCABULARY, WIDTH, generator=generator).to(dtype)
    state = embedding[torch.randint(VOCABULARY, (tokens,), generator=generator)]
    for layer in range(layers):
        state = record("hidden", layer, "copies", [state] * tp)[0]
        normed = _normalize(state)
        queries = record("query", layer, "columns", [_rotate(normed @ w) for w in weight(WIDTH, WIDTH, 1)])
        keys = [_rotate(normed @ w) for w in weight(WIDTH, WIDTH, 1)]
        values = [normed @ w for w in weight(WIDTH, WIDTH, 1)]
        contexts = record("context", layer, "columns", list(map(_attend, queries, keys, values)))
        state = state + sum(
            record("attn_out", layer, "addends", list(map(torch.mm, contexts, weight(WIDTH, WIDTH, 0))))
        )
        normed = _normalize(state)
        gated = [
            silu(normed @ gate) * (normed @ up) for gate, up in zip(weight(WIDTH, INNER, 1), weight(WIDTH, INNER, 1))
        ]
        gated = record("mlp_act", layer, "columns", gated)
        state = state + sum(record("mlp_out", layer, "addends", list(map(torch.mm, gated, weight(INNER, WIDTH, 0)))))
    return points


def write_dumps(directory: Path, points: list[Point], layout: Layout) -> None:
    """Context parallelism slices the full result, and each pipeline stage takes its share of the layers."""
    directory.mkdir(parents=True)
    layers = points[-1].layer + 1
    token_dim = "s[cp:zigzag]" if layout.zigzag else "s[cp]"
    channel_dims = {"copies": "h # tp:replicated", "columns": "h[tp]", "addends": "h[tp:partial]"}
    for rank in range(layout.pp * layout.cp * layout.tp):
        places = {"tp": rank % layout.tp, "cp": rank // layout.tp % layout.cp, "pp": rank // layout.tp // layout.cp}
        info = {f"{axis}_rank": place for axis, place in places.items()}
        info |= {f"{axis}_size": getattr(layout, axis) for axis in places}
        own = [point for point in points if point.layer * layout.pp // layers == places["pp"]]
        for index, point in enumerate(own, 1):
            chunks = point.parts[places["tp"]].chunk(2 * layout.cp)
            held = (places["cp"], -1 - places["cp"]) if layout.zigzag else (2 * places["cp"], 2 * places["cp"] + 1)
            meta = {"dims": f"{token_dim} {channel_dims[point.division]}", "megatron_parallel_info": info}
            name = f"step=0___rank={rank}___dump_index={index}___name={point.name}___layer_id={point.layer}.pt"
            with (directory / name).open("wb") as file:
                torch.save({"value": torch.cat([chunks[chunk] for chunk in held]), "meta": meta}, file)


def _normalize(state: Tensor) -> Tensor:
    return (state.float() * torch.rsqrt(state.float().square().mean(-1, keepdim=True) + 1e-6)).to(state.dtype)


def _rotate(projected: Tensor) -> Tensor:
    first, second = projected.float().unflatten(1, (-1, HEAD_SIZE)).chunk(2, -1)
    angles = torch.arange(len(projected))[:, None, None] / 50 ** torch.linspace(0, 1, HEAD_SIZE // 2)
    rotated = [first * angles.cos() - second * angles.sin(), second * angles.cos() + first * angles.sin()]
    return torch.cat(rotated, -1).flatten(1).to(projected.dtype)


def _attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    query, key, value = (part.unflatten(1, (-1, HEAD_SIZE)).transpose(0, 1) for part in (query, key, value))
    scores = (query @ key.mT).float() / math.sqrt(HEAD_SIZE)
    future = torch.ones_like(scores, dtype=torch.bool).triu(1)
    return (scores.masked_fill(future, -math.inf).softmax(-1).to(value.dtype) @ value).transpose(0, 1).flatten(1)
