"""Trains small models, soundly or with a planted fault: train.py FOLDER [--seed N] [NAME...].

Each run goes to FOLDER/NAME, unless it is there. Prints for each its interval, and its fault's first step or null.
TrainCheck (https://arxiv.org/abs/2506.14813) describes faults of these kinds in real jobs.
"""

from __future__ import annotations

import argparse
import copy
import json
import math
from pathlib import Path

import torch
from diag_probe import Probe
from tasks import TASKS

STEPS, INTERVAL, FAULT_STEP, BATCH = 200, 5, 120, 16
STEPS_PER_EPOCH = 25

SCHEDULES = {
    "constant": lambda step: 1,
    "cosine": lambda step: min(step / 20, (1 + math.cos(math.pi * step / STEPS)) / 2),
    "restarts": lambda step: 1 + math.cos(math.pi * (step % 60) / 60),
    "stairs": lambda step: 0.1 ** (step // 80),
    "cycle": lambda step: 0.05 + 3 * (1 - abs(step - STEPS / 2) / (STEPS / 2)),
}
# Each task under each schedule, and with a loss scaler, a resume from a checkpoint, or a short last batch.
SOUND = [f"{task}-{way}" for task in TASKS for way in [*SCHEDULES, "scaler", "resume", "epochs"]]
FAULTS_FROM_START = ["segmenter-head_not_in_optimizer", "language-optimizer_of_a_copy"]
NEVER_ZEROED = [f"{task}-grads_never_zeroed" for task in TASKS]
# Their steps, interval and fault's step.
LONG = {"generator-posterior_collapses_fully": (1200, 100, 400)}
FAULTY = [
    *FAULTS_FROM_START,
    "language-rate_jumps",
    "language-labels_shifted",
    "language-all_labels_masked",
    "language-layer_overflows",
    "language-step_skipped",
    "language-weights_not_restored",
    "language-decay_has_wrong_sign",
    "generator-rate_is_zero",
    "generator-noise_repeats",
    "generator-dead_units",
    "generator-graph_detached",
    "generator-loss_summed",
    "segmenter-sign_flipped",
    "segmenter-corrupt_batch",
    "segmenter-classes_swapped_in_eval",
    "segmenter-grads_not_zeroed",
    "language-layer_frozen",
    "generator-posterior_collapses",
    *NEVER_ZEROED,
    *LONG,
]


def plant_in_model(fault: str, model: torch.nn.Module, optimizer: torch.optim.Optimizer) -> None:
    """The faults that change something once."""
    if fault == "layer_overflows":
        model.blocks[1].linear1.register_forward_hook(lambda _, __, out: (out * 1e5).half().float(), prepend=True)
    elif fault == "weights_not_restored":
        model.head.reset_parameters()
    elif fault == "decay_has_wrong_sign":
        optimizer.param_groups[0]["weight_decay"] = -60
    elif fault == "noise_repeats":
        model.noise = model.noise[:2].repeat(6, 1)
    elif fault == "dead_units":
        model.blocks[0].bias.data -= 100
    elif fault == "layer_frozen":
        model.blocks[0].linear1.requires_grad_(False)
    elif fault.startswith("posterior_collapses"):
        model.divergence_weight = 30
    elif fault == "graph_detached":
        model.embed.register_forward_hook(lambda _, __, out: out.detach())


def plant_in_loss(fault: str, model: torch.nn.Module, inputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    if fault == "labels_shifted":
        targets = targets.roll(1, dims=0)
    elif fault == "all_labels_masked":
        targets = torch.full_like(targets, -100)
    elif fault == "corrupt_batch":
        targets = (targets + 1) % 3
    return model.loss(inputs, targets) * (len(inputs) if fault == "loss_summed" else 1)


def train(run: Path, task: str, way: str, seed: int, length: int, interval: int, fault_step: int | None) -> None:
    torch.manual_seed(seed)
    model = TASKS[task]()
    trained = copy.deepcopy(model) if way == "optimizer_of_a_copy" else model
    weights = [p for name, p in trained.named_parameters() if way != "head_not_in_optimizer" or "head" not in name]
    optimizer = torch.optim.AdamW(weights, model.rate)
    scaler = torch.amp.GradScaler("cpu", init_scale=2.0**24, growth_interval=50, enabled=way == "scaler")
    held_out, probe = model.batch(32), Probe(run, interval)
    # The loss would give this fault away at once, so only its pictures are saved.
    has_numbers = not way.startswith("posterior_collapses")
    if has_numbers:
        probe.watch(model, optimizer, interval)
    steps = [*range(130), *range(100, length)] if way == "resume" else range(length)
    checkpoint = None
    for step in steps:
        if way == "resume" and step == 100:
            checkpoint = checkpoint or copy.deepcopy(model.state_dict())
            model.load_state_dict(checkpoint)
        is_planted = fault_step is not None and step >= fault_step and (way != "corrupt_batch" or step == fault_step)
        fault = way if is_planted else ""
        if step == fault_step:
            plant_in_model(fault, model, optimizer)
        factor = {"rate_jumps": 300, "rate_is_zero": 0}.get(fault, SCHEDULES.get(way, SCHEDULES["constant"])(step))
        optimizer.param_groups[0]["lr"] = model.rate * factor

        if fault not in ("grads_not_zeroed", "grads_never_zeroed"):
            model.zero_grad()
        inputs, targets = model.batch(1 if way == "epochs" and step % STEPS_PER_EPOCH == 0 else BATCH)
        loss = plant_in_loss(fault, model, inputs, targets)
        scaler.scale(-loss if fault == "sign_flipped" else loss).backward()
        if way == "scaler":
            # As if they had been computed in half precision, which this CPU would do slowly.
            for weight in weights:
                weight.grad.copy_(weight.grad.half())
        scaler.unscale_(optimizer)
        norm = torch.nn.utils.get_total_norm([p.grad for p in model.parameters() if p.grad is not None])
        if fault != "step_skipped":
            scaler.step(optimizer)
        scaler.update()

        if has_numbers:
            probe.register({"loss": loss, "grad_norm": norm, "lr": model.rate * factor})
            probe.register({"loss_scale": scaler.get_scale(), "tokens": step * BATCH, "weight_decay": 0.01})
            probe.end_step(step)
        if probe.is_due(step):
            shown = (held_out[0], 2 - held_out[1]) if fault == "classes_swapped_in_eval" else held_out
            with torch.no_grad():
                held_out_loss = model.eval().loss(*shown)
                probe.save(step, {**({"loss": held_out_loss} if has_numbers else {}), **model.show(*shown)}, "eval")
            model.train()
    probe.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_intermixed_args()
    torch.set_num_threads(1)
    runs = {}
    for index, name in enumerate(SOUND + FAULTY):
        if options.names and name not in options.names:
            continue
        fault_step = None if name in SOUND else 0 if name in FAULTS_FROM_START + NEVER_ZEROED else FAULT_STEP
        length, interval, fault_step = LONG.get(name, (STEPS, INTERVAL, fault_step))
        runs[name] = {"interval": interval, "faultStep": fault_step}
        if not (options.folder / name).exists():
            train(options.folder / name, *name.split("-"), 100 * options.seed + index, length, interval, fault_step)
    print(json.dumps(runs))


main()
