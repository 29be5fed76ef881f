import { join } from "node:path";
import type { Example, ExampleCommand } from "./example.ts";

const STEPS = [0, 500, 1000];

const addStep = (step: number): ExampleCommand => ({
  args: [
    "probe",
    "add",
    "probe-run",
    `probe/step-${step}.pt`,
    "--key",
    "samples",
    "--kind",
    "image",
    "--step",
    String(step),
  ],
  exitCode: 0,
});

export const probeExample: Example = {
  tool: "probe",
  question: "What did my model produce, at each step and on each rank?",
  origin: "Synthetic: three batches of bfloat16 pictures that sharpen as if in training, saved by PyTorch.",
  takes: "A run's folder, for its checks.",
  async dropped(demo, scratch) {
    const [{ addFile }, run] = [await import("@diag/probe"), join(scratch, "probe-run")];
    for (const step of STEPS)
      await addFile(run, join(demo, `probe/step-${step}.pt`), { key: "samples", kind: "image", step });
    return run;
  },
  commands: [
    ...STEPS.map(addStep),
    { args: ["probe", "check", "probe-run"], exitCode: 1 },
    { args: ["probe", "export", "probe-run", "--out", "probe-gallery"], exitCode: 0, page: "probe-gallery/index.html" },
  ],
};
