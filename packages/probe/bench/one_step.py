"""Times one step of 8 pictures and a 48-frame clip at 512x512: one_step.py ours|peer FOLDER STEPS.

Prints the seconds for which each step blocked the trainer. The peer is Pillow and imageio with SCEPTER's settings:
JPEG at Pillow's defaults, and libx264 in yuv420p at CRF 10.
"""

import json
import sys
import time
from pathlib import Path

import imageio
import numpy as np
import torch
from diag_probe import Probe, ProbeData
from PIL import Image

SIDE = 512


def scene(frames: int) -> torch.Tensor:
    """Smooth shapes with some fine detail, which drift from frame to frame, as uint8 FHWC."""
    layers = [(8, 0.6), (48, 0.3), (256, 0.1)]
    size = SIDE + 2 * frames
    canvas = sum(w * torch.nn.functional.interpolate(torch.rand(1, 3, n, n), size, mode="bilinear") for n, w in layers)
    crops = [canvas[0, :, 2 * n : 2 * n + SIDE, n : n + SIDE] for n in range(frames)]
    return (255 * torch.stack(crops)).to(torch.uint8).permute(0, 2, 3, 1).contiguous()


def save_as_peer(folder: Path, step: int, pictures: np.ndarray, clip: np.ndarray) -> None:
    for index, picture in enumerate(pictures):
        Image.fromarray(picture).save(folder / f"{step}-{index}.jpg")
    options = {"fps": 8, "codec": "libx264", "quality": None, "output_params": ["-crf", "10"]}
    with imageio.get_writer(folder / f"{step}.mp4", **options) as writer:
        for frame in clip:
            writer.append_data(frame)


def main(who: str, folder: str, steps: str) -> None:
    torch.manual_seed(0)
    pictures, clip = scene(8), scene(48)
    Path(folder).mkdir(exist_ok=True)
    seconds = []
    with Probe(folder, interval=1) as probe:
        for step in range(int(steps)):
            start = time.perf_counter()
            if who == "ours":
                probe.register({"pictures": ProbeData(pictures, is_image=True), "clip": ProbeData(clip, is_video=True)})
                probe.end_step(step)
            else:
                save_as_peer(Path(folder), step, pictures.numpy(), clip.numpy())
            seconds.append(time.perf_counter() - start)
            probe.flush()
    print(json.dumps(seconds))


main(*sys.argv[1:])
