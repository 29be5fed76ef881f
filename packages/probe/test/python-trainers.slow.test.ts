import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describeWith, programPath, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { trainAndCheck } from "../bench/training/outcomes.ts";
import { readWav } from "../src/formats/wav.ts";
import { checkRun, readStep } from "../src/index.ts";
import { folderWithWriter, logValues, python } from "./python.ts";
import { fixture, itemsOf, pixelsOf } from "./tensors.ts";

describeWith(["python3"], "the Python writer in a trainer's life", () => {
  test("the released writer and this one share a run", async () => {
    const { run } = await python(
      "python3",
      `sys.path.append(sys.argv[1]); sys.dont_write_bytecode = True
import diag_probe_released
for rank, make in enumerate([diag_probe_released.Probe, Probe, diag_probe_released.Probe]):
    with make("run", rank=rank, world_size=3) as probe:
        for step in range(3): probe.save(step, {"loss": float("nan") if step == 2 else 1})`,
      fixture(""),
    );
    expect(logValues(await readStep(run, 1))).toEqual({ loss: [1, 1, 1] });
    expect((await checkRun(run)).findings).toMatchObject([{ firstStep: 2, ranks: [0, 1, 2] }]);
  });

  test("a NaN is kept between saves, within a step, and when the trainer raises; a resume sets it apart", async () => {
    const { run } = await python(
      "python3",
      `with Probe("run", 10) as probe:
    for step in range(15):
        probe.register({"b": float("nan") if step == 10 else 1})
        probe.register({"a": float("nan") if step == 3 else 1, "b": 1})
        probe.end_step(step)
    probe.register({"a": 1, "c": float("inf")})
with Probe("run", 10) as probe:
    probe.register({"c": 1}); probe.end_step(12)`,
    );
    const { findings, abandoned } = await checkRun(run);
    expect(findings).toMatchObject([
      { key: "a", steps: [3], recoveredAt: 4 },
      { key: "b", steps: [10] },
    ]);
    expect(abandoned).toMatchObject([{ findings: [{ key: "c", firstStep: 15 }] }]);
  });

  test("a Probe records when copied, unpickled and forked", async () => {
    const { run } = await python(
      "python3",
      `import copy, pickle
probe = Probe("run", rank=2)
copy.deepcopy(probe).save(0, {"copied": 1})
pickle.loads(pickle.dumps(probe)).save(0, {"unpickled": pickle.loads(pickle.dumps(ProbeData([1])))})
if not os.fork():
    probe.save(0, {"forked": 1}); os._exit(0)
os.wait()`,
    );
    const step = await readStep(run, 0);
    expect([step.ranks, logValues(step)]).toEqual([[2], { copied: 1, forked: 1, unpickled: [1] }]);
  });
});

describeWith(["torch"], "the Python writer with what trainers have", () => {
  test("watch gives the same norms alone, under DDP and under FSDP2", async () => {
    const cwd = folderWithWriter();
    const env = { ...process.env, PYTHONPATH: cwd, GLOO_SOCKET_IFNAME: "lo" };
    await Promise.all(
      [0, 1].map((rank) => promisify(execFile)(programPath("torch"), [fixture("watched_job.py"), cwd, rank], { env })),
    );
    const alone = logValues(await readStep(join(cwd, "alone"), 2));
    expect(alone.layer_update_norm[0]).toBeCloseTo(0.1 * alone.layer_grad_norm[0], 6);
    const near = (norms) => ({ 0: expect.closeTo(norms[0], 5), 2: expect.closeTo(norms[2], 5) });
    const expected = Object.fromEntries(Object.entries(alone).map(([key, norms]) => [key, [near(norms), near(norms)]]));
    for (const name of ["ddp", "fsdp"]) expect(logValues(await readStep(join(cwd, name), 2))).toEqual(expected);
  });

  test("watch tells a layer, a weight or a model that is frozen midway from one that always was", async () => {
    const { run } = await python(
      "torch",
      `import torch
models = {name: torch.nn.Sequential(*(torch.nn.Linear(2, 2) for _ in range(2))) for name in ("layer", "weight", "whole", "always", "teacher")}
models["always"][0].requires_grad_(False); models["teacher"].requires_grad_(False)
optimizer = torch.optim.SGD([p for model in models.values() for p in model.parameters()], 0.001)
with Probe("run", 10) as probe:
    for name, model in models.items(): probe.watch(model, optimizer, name=name)
    for step in range(60):
        if step == 30:
            for part in (models["layer"][1], models["weight"][0].weight, models["whole"]): part.requires_grad_(False)
        optimizer.zero_grad(); sum(model(torch.ones(2)).sum() for model in models.values()).backward(); optimizer.step()
        probe.end_step(step)`,
    );
    const { findings } = await checkRun(run);
    expect(findings.map(({ kind, key, layer, firstStep }) => [kind, key, layer, firstStep]).sort()).toEqual([
      ["frozen", "layer/layer_grad_norm", "1", 30],
      ["frozen", "weight/layer_update_norm", "0.weight", 30],
      ["frozen", "whole/layer_update_norm", "0", 30],
    ]);
  });

  test("a module has not recovered at a step without a forward pass, nor because the run ended", async () => {
    const { run } = await python(
      "torch",
      `import torch
model = torch.nn.Linear(2, 2)
with Probe("run", 10) as probe:
    probe.watch(model, torch.optim.SGD(model.parameters(), 0.1))
    for step in range(6):
        if step != 4: model(torch.full((2,), float("nan") if step >= 2 else 1.0))
        probe.end_step(step)`,
    );
    expect((await checkRun(run)).findings).toMatchObject([{ firstStep: 2, lastStep: 5, recovered: false }]);
  });

  test("a slice of the training runs: the faults are found in time, and the sound runs are clear", async () => {
    const names = [
      "language-scaler",
      "segmenter-resume",
      "generator-cosine",
      "language-layer_overflows",
      "generator-rate_is_zero",
    ];
    const outcomes = await trainAndCheck(programPath("torch"), scratchDir(), names);
    expect(outcomes.map(({ isRight }) => isRight)).toEqual(names.map(() => true));
    expect(outcomes[3].check.findings[0].earliestSign).toMatchObject({ step: 120, layer: "blocks.1.linear1" });
  });

  test("SummaryWriter's calls, every PIL mode, masks, normalised pictures, colour maps, sound and figures", async () => {
    const { run, printed } = await python(
      "torch",
      `import numpy as np
from diag_probe import SummaryWriter
from matplotlib.figure import Figure
from PIL import Image
colour = Image.new("RGB", (6, 5), (200, 40, 90))
pictures = {mode: colour.convert(mode) for mode in "1 L LA P PA RGB RGBA RGBX CMYK YCbCr HSV LAB I".split()}
pictures.update({mode: Image.new(mode, (6, 5), 100 * 257) for mode in ("I;16", "I;16B")})
pictures.update(F=pictures["I"].convert("F"), La=pictures["LA"].convert("La"), RGBa=pictures["RGBA"].convert("RGBa"))
colours = {mode: [100] * 3 if ";" in mode else pictures[mode.replace("a", "A")].convert("RGB").getpixel((0, 0)) for mode in pictures}
labels, white = np.ones((5, 6), "int64"), np.ones((3, 5, 6))
shown = {"mask": ProbeData(labels, is_mask=True), "over": ProbeData(white, mask=labels), "depth": ProbeData(np.arange(30.0).reshape(5, 6) + 7, colormap="viridis"),
    "undone": ProbeData(white, mean=[0.2, 0.4, 0.6], std=0.2)}
print(json.dumps({**colours, "mask": [128, 0, 0], "over": [192, 128, 128], "depth": [68, 1, 84], "undone": [102, 153, 204]}))
with SummaryWriter("run", image_format="png") as writer:
    writer.probe.save(1, {**pictures, **shown})
    for value in (5, 6): writer.add_scalar("stepless", value)
    writer.add_scalars("acc", {"a": np.float32(0.5)}, 1)
    writer.add_histogram("h", np.arange(4), 1)
    writer.add_audio("sound", np.array([[0, 0.5, -1], [1, 0, 0]]), 1, sample_rate=8000)
    writer.add_figure("figure", Figure((1, 0.5), dpi=40), 1)
    writer.add_images("batch", np.zeros((2, 3, 5, 6)), 1)
    writer.add_graph(None)`,
    );
    const step = await readStep(run, 1);
    for (const [key, colour] of Object.entries(printed)) {
      const { data, channels } = await pixelsOf(run, itemsOf(step, key)[0].file);
      expect([key, ...[0, 1, 2].map((channel) => data[channel % channels])]).toEqual([key, ...colour]);
    }
    expect(logValues(step)).toMatchObject({ stepless: 6, "acc/a": 0.5, h: { min: 0, mean: 1.5, max: 3 } });
    expect([itemsOf(step, "figure")[0].width, itemsOf(step, "batch").length]).toEqual([40, 2]);
    const { samples, ...sound } = readWav(readFileSync(join(run, itemsOf(step, "sound")[0].file)), "");
    expect([sound, [...samples].map((value) => Math.round(10 * value))]).toEqual([
      { sampleRate: 8000, channels: 2 },
      [0, 10, 5, 0, -10, 0],
    ]);
  });
});
