import type { Example } from "./example.ts";

export const flightExample: Example = {
  tool: "flight",
  question: "My distributed PyTorch job hangs: which rank, and why?",
  origin:
    "Dumps of a real four-rank Gloo job with tensor- and data-parallel groups, in which one rank was made to stall.",
  commands: [{ args: ["flight", "analyze", "flight", "--html", "flight.html"], exitCode: 1, page: "flight.html" }],
};
