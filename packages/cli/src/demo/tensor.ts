import type { Example } from "./example.ts";

export const tensorExample: Example = {
  tool: "tensor",
  question: "Two runs disagree: at which tensor first, and how?",
  origin:
    "PyTorch dumps of a synthetic two-layer model: float32 on one rank, against bfloat16 on two simulated tensor-parallel ranks with a planted fault.",
  takes:
    "Two dump folders, checkpoints or tensor files. Two folders can also come one after the other, the baseline first.",
  dropped: "tensor",
  commands: [
    {
      args: ["tensor", "compare", "tensor/baseline", "tensor/target", "--html", "tensor.html"],
      exitCode: 1,
      page: "tensor.html",
    },
  ],
};
