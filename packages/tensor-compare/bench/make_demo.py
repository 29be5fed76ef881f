"""python make_demo.py OUT_DIR: the demo's dumps, in which the target adds up an output that was whole already."""

import sys
from pathlib import Path

import torch
from simulated_model import Layout, Point, forward, write_dumps


def reduce_twice(point: Point) -> None:
    if (point.name, point.layer) == ("attn_out", 1):
        point.parts = [sum(point.parts)] * len(point.parts)


out = Path(sys.argv[1])
write_dumps(out / "baseline", forward(1, 12, 2, torch.float32, 1, lambda _: None), Layout())
write_dumps(out / "target", forward(1, 12, 2, torch.bfloat16, 2, reduce_twice), Layout(tp=2))
