import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { describeWith, diagCommand, programPath, scratchDir } from "@diag/testing";
import { beforeAll, expect, test, vi } from "vitest";
import { compareDumps, formatComparison, pythonDumperSource, summarizeFile } from "../src/index.ts";

const statuses = ({ tensors }) => Object.fromEntries(tensors.map(({ name, status }) => [name, status]));

function python(cwd, ...args) {
  const env = { ...process.env, PYTHONPATH: cwd, GLOO_SOCKET_IFNAME: "lo" };
  return promisify(execFile)(programPath("torch"), args, { cwd, env });
}

describeWith(["torch"], "DTensors from four real ranks", () => {
  let dir = "";
  const compare = (baseline, target, options) => compareDumps(join(dir, baseline), join(dir, target), options);
  const fileOf = (rank) => `model_world_size_4_rank_${rank}.pt`;

  beforeAll(async () => {
    dir = mkdtempSync(join(tmpdir(), "diag-mesh-"));
    writeFileSync(join(dir, "diag_dump.py"), pythonDumperSource());
    const job = join(import.meta.dirname, "fixtures/mesh_job.py");
    await Promise.all(["0", "1", "2", "3"].map((rank) => python(dir, job, dir, rank, "4")));
    return () => rmSync(dir, { recursive: true });
  }, 300_000);

  test.each([
    ["plain.pt", "fsdp", 200],
    ["plain.pt", "hsdp", 200],
    ["plain.pt", "fsdp_tp", 200],
    ["hsdp", "fsdp_tp", 200],
    ["plain.pt", "dcp", 200],
    ["sums.pt", "partial", 6],
  ])("%s equals %s", async (baseline, target, elements) => {
    const comparison = await compare(baseline, target, { threshold: 0 });
    expect(comparison, formatComparison(comparison)).toMatchObject({ verdict: "agree", coverage: { elements } });
  });

  test("a setting that differs between distributed checkpoints is named", async () => {
    expect((await compare("lr_0.1", "lr_0.2")).firstDivergent).toMatchObject({
      name: "optim",
      diagnosis: { description: "['param_groups'][0]['lr'] is 0.1 in the baseline, but 0.2 in the target" },
    });
  });

  test("one rank's wrong shard is named", async () => {
    expect(await compare("fsdp", "spoilt")).toMatchObject({
      exitCode: 1,
      summary: { failed: 1 },
      firstDivergent: { name: "2.weight", diagnosis: { kind: "bad_shard", side: "target", ranks: [1] } },
    });
  });

  test("one rank's files are compared as they are, and settle only a difference", async () => {
    const ofRank = (rank) => compare(`fsdp/${fileOf(rank)}`, `spoilt/${fileOf(rank)}`);
    expect(await ofRank(0)).toMatchObject({ verdict: "undecided", gaps: [{ code: "ranks_missing" }] });
    expect(await ofRank(1)).toMatchObject({ verdict: "differ", firstDivergent: { name: "2.weight" } });
    expect((await summarizeFile(join(dir, "fsdp", fileOf(0)))).warnings).toMatchObject([{ code: "shards_only" }]);
  });

  test("a checkpoint without one rank's file gets no verdict", async () => {
    const short = scratchDir();
    cpSync(join(dir, "fsdp"), short, { recursive: true });
    rmSync(join(short, fileOf(2)));
    const comparison = await compareDumps(join(dir, "plain.pt"), short);
    expect(comparison).toMatchObject({ exitCode: 1, verdict: "undecided", summary: { errored: 6 } });
    expect(formatComparison(comparison).split("\n")[1]).toContain("no file from mesh0 rank 2");
  });

  test("the dumper's FSDP gradients, accumulated and reduced, equal those of one whole batch", async () => {
    const comparison = await compare("plain_grads", "fsdp_grads", { threshold: 1e-10 });
    expect(comparison, formatComparison(comparison)).toMatchObject({ verdict: "agree", summary: { passed: 6 } });
  });
});

describeWith(["torch"], "tensors that are not saved plainly", () => {
  const SCRIPT = `
import numpy, torch

class Wrapper(torch.Tensor):
    def __new__(cls, **parts):
        self = torch.Tensor._make_wrapper_subclass(cls, (4,), dtype=torch.float32)
        self.__dict__.update(parts)
        return self
    @classmethod
    def __torch_dispatch__(cls, *_): raise NotImplementedError

class Scaled(torch.Tensor): pass

class Rebuilt:
    def __init__(self, *call): self.call = call
    def __reduce__(self): return self.call[0], (self.call[1], torch.float32, "xla:0", False)

for name, k in (("a", 1), ("b", 2)):
    values, scaled = torch.arange(4.0) * k, torch.arange(4.0).as_subclass(Scaled)
    scaled.scale = values
    torch.save({
        "wrapped": Wrapper(inner=values), "packed": Wrapper(codes=torch.arange(4), step=k / 8), "scaled": scaled,
        "xla": Rebuilt(torch._utils._rebuild_device_tensor_from_cpu_tensor, values),
        "old_xla": Rebuilt(torch._utils._rebuild_device_tensor_from_numpy, values.numpy()),
        "hollow": Wrapper(),
    }, name + ".pt")
numpy.savez_compressed("packed.npz", hidden=numpy.zeros(2_000_000, "f4"))

from diag_dump import Dumper
model, dumper = torch.nn.Linear(2, 2, bias=False), Dumper("grads", names="param")
dumper.attach(model, gradients=True)
for _ in range(2):
    model(torch.ones(2)).sum().backward()
    model.zero_grad()
torch.autograd.grad(model(torch.ones(2)).sum(), model.weight)`;

  test("are read or get no verdict, and a lost temp folder is no finding", { timeout: 120_000 }, async () => {
    const dir = scratchDir();
    writeFileSync(join(dir, "diag_dump.py"), pythonDumperSource());
    await python(dir, "-c", SCRIPT);
    const compare = (baseline, target) => compareDumps(join(dir, baseline), join(dir, target));
    expect(statuses(await compare("a.pt", "b.pt"))).toEqual({
      wrapped: "failed",
      "packed.codes": "passed",
      "packed.step": "failed",
      scaled: "passed",
      "scaled.scale": "failed",
      xla: "failed",
      old_xla: "failed",
      hollow: "errored",
    });
    const noVerdict = { exitCode: 1, verdict: "undecided", firstDivergent: null };
    expect(await compare("a.pt", "a.pt")).toMatchObject({ ...noVerdict, summary: { passed: 7, errored: 1 } });
    // Gradients that were not added up don't replace each other.
    expect((await compare("grads", "grads")).summary).toMatchObject({ total: 3, passed: 3 });

    vi.stubEnv("TMPDIR", join(dir, "gone"));
    expect(await compare("packed.npz", "packed.npz").finally(vi.unstubAllEnvs)).toMatchObject({
      ...noVerdict,
      gaps: [{ message: expect.stringContaining("TMPDIR") }],
    });
  });
});

describeWith(["torch"], "stored weights, and the dumper in one process", () => {
  test("equal what their own libraries make of them", { timeout: 120_000 }, async () => {
    const dir = scratchDir();
    writeFileSync(join(dir, "diag_dump.py"), pythonDumperSource());
    const { stdout } = await python(
      dir,
      join(import.meta.dirname, "fixtures/stored_weights.py"),
      dir,
      ...diagCommand(),
    );
    expect(JSON.parse(stdout.trim().split("\n").at(-1))).toMatchObject({ name: "1.output", module: "1" });
    for (const [baseline, target, passed] of [
      ["blocks.npz", "blocks.gguf", 11],
      ["qk.safetensors", "llama.gguf", 2],
      ["qwen2.gguf", "qk.safetensors", 2],
      ["scaled.npz", "scaled.safetensors", 3],
      ["sparse.npz", "sparse.pt", 1],
      ["by_hand", "clipped", 2],
    ]) {
      const comparison = await compareDumps(join(dir, baseline), join(dir, target), { threshold: 1e-13 });
      expect(comparison, formatComparison(comparison)).toMatchObject({ verdict: "agree", summary: { passed } });
    }
    const forgotten = await compareDumps(join(dir, "qk.safetensors"), join(dir, "forgot.gguf"));
    expect(forgotten.firstDivergent.diagnosis.kind).toBe("rows_permuted");
  });
});
