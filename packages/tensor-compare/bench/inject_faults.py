"""python inject_faults.py OUT_DIR FAULTS CLEAN_RUNS SEED: pairs of runs, and in truth.json what was done to each.

Nothing here knows how faults are diagnosed. A fault named "unknown:..." is not counted among the known kinds.
"""

from __future__ import annotations

import json
import math
import sys
from pathlib import Path
from random import Random
from typing import Callable

import torch
from simulated_model import HEAD_SIZE, WIDTH, Layout, Point, forward, write_dumps
from torch import Tensor

LAYERS = 3
# A fault is drawn again unless it moves its tensor by twice the default threshold.
LEAST_EFFECT = 2e-3


def noise_like(values: Tensor) -> Tensor:
    return torch.randn(values.shape) * values.float().std()


def zeroed(values: Tensor, random: Random) -> Tensor:
    tokens, channels = values.shape
    token, channel = random.randrange(tokens - 3), random.randrange(channels - 6)
    regions = [(...,), (slice(token, token + random.randint(1, 3)),), (slice(None), slice(channel, channel + 3))]
    values[random.choice([*regions, (slice(token, token + 3), slice(channel, channel + 6))])] = 0
    return values


def token_shift(values: Tensor, random: Random) -> Tensor:
    shift = random.choice([-3, -2, -1, 1, 2, 3])
    rolled = values.roll(shift, 0)
    if random.random() < 0.5:
        rolled[slice(shift) if shift > 0 else slice(shift, None)] = 0
    return rolled


def bad_tokens(values: Tensor, random: Random) -> Tensor:
    tokens = random.sample(range(len(values)), random.randint(1, 3))
    values[tokens] = noise_like(values)[tokens]
    return values


def channels_permuted(values: Tensor, random: Random) -> Tensor:
    heads = values.unflatten(1, (-1, HEAD_SIZE))
    order = random.sample(range(heads.shape[1]), heads.shape[1])
    ways = [heads.flip(1, 2), heads.roll(HEAD_SIZE // 2, 2), heads[:, order]]
    ways += [heads.unflatten(2, (2, -1)).mT, heads.unflatten(2, (-1, 2)).mT]
    return random.choice(ways).flatten(1)


def non_finite(values: Tensor, random: Random) -> Tensor:
    values.view(-1)[random.randrange(values.numel())] = random.choice([math.nan, math.inf, -math.inf])
    return values


# These change the whole tensor, however the ranks divide it.
WHOLE_FAULTS: dict[str, Callable[[Tensor, Random], Tensor]] = {
    "scale": lambda values, random: (
        values * random.choice([2, 4, 0.5, 0.25, 8**0.5, 8**-0.5, 1.1, random.uniform(0.1, 9)])
    ),
    "offset": lambda values, random: values + values.std() * random.choice([-1, 1]) * random.uniform(0.1, 3),
    "sign": lambda values, _: -values,
    "zeroed": zeroed,
    "token_shift": token_shift,
    "bad_tokens": bad_tokens,
    "transposed": lambda values, _: values.T.reshape(values.shape),
    "channels_permuted": channels_permuted,
    "non_finite": non_finite,
    "unknown:noise": lambda values, random: values + noise_like(values) * random.uniform(0.07, 1),
    "unknown:clamp": lambda values, random: values.clamp(max=values.std() * random.uniform(0.3, 1)),
    "unknown:bias": lambda values, _: values + noise_like(values)[0] / 2,
    "unknown:channel_gain": lambda values, _: values * (0.5 + torch.rand(values.shape[1])),
    "unknown:token_gain": lambda values, _: values * (0.5 + torch.rand(len(values), 1)),
    "unknown:dropout": lambda values, _: torch.nn.functional.dropout(values, 0.2),
    "unknown:activation": lambda values, random: random.choice([torch.tanh, torch.relu, torch.abs])(values),
    "unknown:token_order": lambda values, _: values.flip(0),
    "unknown:quantization": lambda values, _: (values / values.std() * 2).round() * values.std() / 2,
    "unknown:scale_and_offset": lambda values, _: 2 * values + values.std(),
}
RANK_FAULTS = {"shards_swapped": ["columns"], "bad_shard": ["columns", "addends"], "replica_differs": ["copies"]}


def plant(kind: str, point: Point, random: Random) -> None:
    parts, dtype = point.parts, point.parts[0].dtype
    rank, other = random.sample(range(len(parts)), 2) if len(parts) > 1 else (0, 0)
    if kind == "shards_swapped":
        parts[rank], parts[other] = parts[other], parts[rank]
    elif kind == "bad_shard":
        ways = [2 * parts[rank], -parts[rank], 0 * parts[rank], noise_like(parts[rank]).to(dtype)]
        # An addend that is lost cannot be told from any other error in the sum.
        parts[rank] = random.choice(ways if point.division == "columns" else ways[:2])
    elif kind == "replica_differs":
        parts[rank] = parts[rank] + (noise_like(parts[rank]) * (torch.rand(parts[rank].shape) < 0.05)).to(dtype)
    else:
        changed = WHOLE_FAULTS[kind](point.whole(), random).contiguous()
        shares = {"copies": [changed] * len(parts), "addends": [changed / len(parts)] * len(parts)}
        point.parts = [part.to(dtype) for part in shares.get(point.division, changed.chunk(len(parts), 1))]


def random_layout(random: Random, least_tp: int = 1) -> Layout:
    tp = random.choice([size for size in (1, 2, 4) if size >= least_tp])
    return Layout(tp, random.choice([1, 1, 2]), random.choice([1, 1, 2, 3]), random.random() < 0.5)


def is_in_one_shard(before: Tensor, after: Tensor, division: str, layout: Layout) -> bool:
    """Whether one rank holds all the tokens, or all the channels, that changed by more than rounding."""
    tokens, channels = ((before - after).abs() > before.std() / 16).nonzero().T
    chunks = tokens * 2 * layout.cp // before.shape[0]
    cp_ranks = chunks.minimum(2 * layout.cp - 1 - chunks) if layout.zigzag else chunks // 2
    tp_ranks = channels * layout.tp // before.shape[1]
    has_tp_shards = layout.tp > 1 and division == "columns"
    return (layout.cp > 1 and len(cp_ranks.unique()) == 1) or (has_tp_shards and len(tp_ranks.unique()) == 1)


def make_case(directory: Path, kind: str | None, random: Random) -> dict[str, object]:
    while True:
        seed, tokens = random.randrange(2**31), random.choice([16, 24, WIDTH])
        torch.manual_seed(seed)
        layouts = (
            random_layout(random) if random.random() < 0.25 else Layout(),
            random_layout(random, 2 if kind in RANK_FAULTS else 1),
        )
        baseline = forward(
            seed, tokens, LAYERS, random.choice([torch.float32, torch.bfloat16]), layouts[0].tp, lambda _: None
        )
        site = random.choice([point for point in baseline if point.division in RANK_FAULTS.get(kind, [point.division])])

        def tap(point: Point, site: Point = site) -> None:
            if kind and (point.name, point.layer) == (site.name, site.layer):
                plant(kind, point, random)

        target = forward(seed, tokens, LAYERS, torch.bfloat16, layouts[1].tp, tap)
        before, after = site.whole(), target[[point is site for point in baseline].index(True)].whole()
        effect = (before - after).square().sum() / (before.square() + after.square()).sum()
        if kind in (None, "replica_differs") or not effect < LEAST_EFFECT:
            break
    if kind in ("zeroed", "bad_tokens"):
        clean = forward(seed, tokens, LAYERS, torch.bfloat16, layouts[1].tp, lambda _: None)
        untouched = next(point for point in clean if (point.name, point.layer) == (site.name, site.layer)).whole()
        # Where several kinds fit, a bad shard comes first.
        kind = "bad_shard" if is_in_one_shard(untouched, after, site.division, layouts[1]) else kind
    write_dumps(directory / "baseline", baseline, layouts[0])
    write_dumps(directory / "target", target, layouts[1])
    return {"case": directory.name, "kind": kind, "name": site.name, "layer": site.layer}


def main(out: Path, faults: int, clean_runs: int, seed: int) -> None:
    torch.set_num_threads(1)
    random = Random(seed)
    unknown = [kind for kind in WHOLE_FAULTS if kind.startswith("unknown:")]
    known = [kind for kind in [*WHOLE_FAULTS, *RANK_FAULTS] if kind not in unknown]
    rota = [*known, *unknown, *known, *known]
    kinds = [rota[index % len(rota)] for index in range(faults)] + [None] * clean_runs
    truth = [make_case(out / str(index), kind, random) for index, kind in enumerate(kinds)]
    (out / "truth.json").write_text(json.dumps(truth))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
