import type { Example } from "./example.ts";

export const benchExample: Example = {
  tool: "bench",
  question: "Is this build really faster, or is it noise?",
  origin: "Two versions of a small JavaScript suite, measured now, on this machine. One benchmark was made slower.",
  takes: "Two result files to compare, or a folder of them for a history.",
  dropped: "bench/saved.json",
  commands: [
    {
      args: [
        ...["bench", "run", "-t", "time"],
        ...["-i", "node", "-n", "before", "-p", "bench/before"],
        ...["-i", "node", "-n", "after", "-p", "bench/after"],
        ...["--runs", "6", "--min-time", "0.03", "--html", "bench.html"],
      ],
      exitCode: 0,
      page: "bench.html",
    },
  ],
};
