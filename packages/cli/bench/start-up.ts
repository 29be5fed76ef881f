// How long `diag --help` takes beside a Node that does nothing, measured in interleaved rounds.
import { fileURLToPath } from "node:url";
import { timeCommands } from "@diag/bench-runner";
import { shellWords } from "@diag/terminal";

// Loading extra certificates slows both alike, and would flatter the ratio.
delete process.env.NODE_EXTRA_CA_CERTS;

const node = process.argv[2] ?? process.execPath;
const diag = fileURLToPath(new URL("../../../dist/diag.js", import.meta.url));
const commands = [
  [node, "-e", "0"],
  [node, diag, "--help"],
].map(shellWords);
const { results, comparisons } = await timeCommands({ commands, runs: 100, warmup: 3 });
const [bare, help] = results.map(({ metrics }) => (1000 * Number(metrics[0]?.median)).toFixed(1));
console.log(
  `node -e 0: ${bare} ms. diag --help: ${help} ms, ${comparisons[0]?.ratio.toFixed(2)} times as long (target: at most 2).`,
);
