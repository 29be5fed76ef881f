// Times one benchmark's run() for diag, in the Node under test, which may be any build: hence plain JavaScript.
//
//   javascript-driver.mjs RESULT_FILE MIN_SECONDS FILE [ARG...]
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const MAX_ITERATIONS = 1e9;

const [resultPath, minSecondsText, file, ...args] = process.argv.slice(2);
const minSeconds = Number(minSecondsText);
// The second word stays ours, so that a benchmark does not take itself for the main program.
process.argv.splice(2, Infinity, ...args);

const loaded = await import(pathToFileURL(file).href);
const benchmark = typeof loaded.run === "function" ? loaded : loaded.default;
if (typeof benchmark?.run !== "function") {
  process.stderr.write(`${file} exports no run()\n`);
  process.exit(1);
}
if (args.includes("--jit")) {
  await benchmark.warmup?.();
  await benchmark.jit?.();
}

// Results are kept, or the compiler could drop the work that makes them.
const kept = [];
async function timeBatch(iterations) {
  const { run } = benchmark;
  const start = process.hrtime.bigint();
  for (let call = 0; call < iterations; call++) {
    kept[0] = run();
    if (kept[0] instanceof Promise) await kept[0];
  }
  return Number(process.hrtime.bigint() - start) / 1e9;
}

// Aims well past the goal, but trusts a very short batch for at most a tenfold growth.
function nextBatchSize(iterations, seconds) {
  const growth = Math.min((1.4 * minSeconds) / seconds, seconds <= minSeconds / 10 ? 10 : Infinity);
  return Math.min(MAX_ITERATIONS, Math.max(iterations + 1, Math.round(iterations * growth)));
}

let iterations = 1;
let seconds = await timeBatch(iterations);
while (seconds < minSeconds && iterations < MAX_ITERATIONS) {
  iterations = nextBatchSize(iterations, seconds);
  seconds = await timeBatch(iterations);
}
writeFileSync(resultPath, JSON.stringify({ seconds, iterations }));
// A timer or a server that the benchmark left open must not keep the process alive.
process.exit(0);
