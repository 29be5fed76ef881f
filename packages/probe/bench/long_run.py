"""long_run.py record RUN STEPS NUMBERS | block FOLDER | watch FOLDER. The last two print JSON."""

import json
import os
import random
import statistics
import sys
import time

from diag_probe import Probe, SummaryWriter


def record(run: str, steps: str, numbers: str) -> None:
    """A loss, and gradient norms with noise."""
    keys = [f"grad_norm/layer{index}" for index in range(int(numbers) - 1)]
    noise = [random.lognormvariate(0, 0.2) for _ in range(100_000)]
    with Probe(run, interval=1) as probe:
        for step in range(int(steps)):
            start = random.randrange(len(noise) - len(keys))
            probe.register(
                {"loss": 1 + noise[start] / (1 + step / 1000), **dict(zip(keys, noise[start : start + len(keys)]))}
            )
            probe.end_step(step)


def block(folder: str) -> None:
    """The mean milliseconds for which 100 numbers block a trainer that rests between its steps."""
    # TensorBoard lies in an environment of its own, since its protobuf would hold PyTorch back.
    sys.path.append(os.environ["DIAG_TENSORBOARD_PATH"])
    from torch.utils.tensorboard import SummaryWriter as Peer

    def one_by_one(writer: SummaryWriter) -> object:
        return lambda values, step: [writer.add_scalar(key, value, step) for key, value in values.items()]

    probe, ours, peer = Probe(f"{folder}/a", 1), SummaryWriter(f"{folder}/b"), Peer(f"{folder}/c")
    ways = {"Probe": lambda values, step: (probe.register(values), probe.end_step(step))}
    ways.update({"our SummaryWriter": one_by_one(ours), "TensorBoard's SummaryWriter": one_by_one(peer)})
    times = {name: [] for name in ways}
    for step in range(100):
        for name, save in ways.items():
            values = {f"value{index}": random.random() for index in range(100)}
            start = time.perf_counter()
            save(values, step)
            times[name].append(1000 * (time.perf_counter() - start))
            time.sleep(0.01)
    peer.close()
    print(json.dumps({name: statistics.mean(own) for name, own in times.items()}))


def watch(folder: str) -> None:
    """A small transformer's CPU milliseconds for a step, and the ratio when watched. The two take turns."""
    import torch
    from training.tasks import LanguageModel

    torch.set_num_threads(1)
    models = [LanguageModel(width=128, depth=4) for _ in range(2)]
    optimizers = [torch.optim.AdamW(model.parameters()) for model in models]
    probe, times = Probe(folder), ([], [])
    probe.watch(models[1], optimizers[1])
    for step in range(1, 302):
        batch = models[0].batch(32)
        for which in random.sample(range(2), 2):
            start = time.process_time()
            optimizers[which].zero_grad()
            models[which].loss(*batch).backward()
            optimizers[which].step()
            if which:
                probe.end_step(step)
            times[which].append(1000 * (time.process_time() - start))
    # Medians, since two unwatched models differ by 3% in the mean on a busy machine. One step in 100 takes the norms.
    ratios = [watched / plain for plain, watched in zip(*times)]
    ratio = 0.99 * statistics.median(ratios) + 0.01 * statistics.median(ratios[99::100])
    print(json.dumps([statistics.median(times[0]), ratio]))


{"record": record, "block": block, "watch": watch}[sys.argv[1]](*sys.argv[2:])
