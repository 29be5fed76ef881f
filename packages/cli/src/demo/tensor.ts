import type { Example } from "./example.ts";

export const tensorExample: Example = {
  tool: "tensor",
  question: "Two runs disagree: at which tensor first, and how?",
  origin:
    "PyTorch dumps of a synthetic two-layer model: float32 on one rank, against bfloat16 on two simulated tensor-parallel ranks with a planted fault.",
  commands: [
    {
      args: ["tensor", "compare", "tensor/baseline", "tensor/target", "--html", "tensor.html"],
      exitCode: 1,
      page: "tensor.html",
    },
  ],
};
