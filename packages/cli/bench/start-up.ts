// How long `diag --help` takes beside a Node that does nothing, measured in interleaved rounds.
import { timeCommands } from "@diag/bench-runner";
import { shellWords } from "@diag/terminal";
import { BENCH_NODE, BUNDLE } from "@diag/testing/benchmarks";

// Loading extra certificates slows both alike, and would flatter the ratio.
delete process.env.NODE_EXTRA_CA_CERTS;

const commands = [
  [BENCH_NODE, "-e", "0"],
  [BENCH_NODE, BUNDLE, "--help"],
].map(shellWords);
const { results, comparisons } = await timeCommands({ commands, runs: 100, warmup: 3 });
const [bare, help] = results.map(({ metrics }) => (1000 * Number(metrics[0]?.median)).toFixed(1));
console.log(
  `node -e 0: ${bare} ms. diag --help: ${help} ms, ${comparisons[0]?.ratio.toFixed(2)} times as long (target: at most 2).`,
);
