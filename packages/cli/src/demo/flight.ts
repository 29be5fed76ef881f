import type { Example } from "./example.ts";

export const flightExample: Example = {
  tool: "flight",
  question: "My distributed PyTorch job hangs: which rank, and why?",
  origin:
    "Dumps of a real four-rank Gloo job with tensor- and data-parallel groups, in which one rank was made to stall.",
  takes: "A job's logs, its stacks, an ncclras report or flight-recorder dumps, in any mix.",
  dropped: "flight",
  commands: [{ args: ["flight", "analyze", "flight", "--html", "flight.html"], exitCode: 1, page: "flight.html" }],
};
