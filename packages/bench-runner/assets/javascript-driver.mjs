// Calls one benchmark's run() for diag, in the Node under test, which may be any build: hence plain JavaScript.
//
//   javascript-driver.mjs time RESULT_FILE MIN_SECONDS FILE [ARG...]
//   javascript-driver.mjs rehearse RESULT_FILE FILE [ARG...]
//   javascript-driver.mjs call FILE [ARG...]
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const MAX_ITERATIONS = 1e9;
// The sign of a batch that still held one-off work: the next is this many times as fast.
const SETTLING = 2;

// Results are kept, or the compiler could drop the work that makes them.
const kept = [];

async function load(file, args) {
  // The second word stays ours, so that a benchmark does not take itself for the main program.
  process.argv.splice(2, Infinity, ...args);
  const loaded = await import(pathToFileURL(file).href);
  return [loaded, loaded.default].find((benchmark) => typeof benchmark?.run === "function");
}

function fail(message) {
  process.stderr.write(`${message}\n`);
  process.exit(1);
}

async function timeBatch({ run }, iterations) {
  const start = process.hrtime.bigint();
  for (let call = 0; call < iterations; call++) {
    kept[0] = run();
    if (typeof kept[0]?.then === "function") await kept[0];
  }
  const seconds = Number(process.hrtime.bigint() - start) / 1e9;
  if (/Generator$/.test(kept[0]?.[Symbol.toStringTag])) {
    fail("run() gives a generator, whose body nothing would run. Consume it in run()");
  }
  return seconds;
}

// Aims well past the goal, but trusts a very short batch for at most a tenfold growth.
function nextBatchSize(iterations, seconds, minSeconds) {
  const growth = Math.min((1.4 * minSeconds) / seconds, seconds <= minSeconds / 10 ? 10 : Infinity);
  return Math.min(MAX_ITERATIONS, Math.max(iterations + 1, Math.round(iterations * growth)));
}

async function time(resultPath, minSecondsText, file, ...args) {
  const minSeconds = Number(minSecondsText);
  const benchmark = (await load(file, args)) ?? fail(`${file} exports no run()`);
  if (args.includes("--jit")) {
    await benchmark.warmup?.();
    await benchmark.jit?.();
  }
  // The first call may compile or load, so it is never the sample.
  const firstSeconds = await timeBatch(benchmark, 1);
  for (let iterations = 1, earlier = firstSeconds; ; ) {
    const seconds = await timeBatch(benchmark, iterations);
    const each = seconds / iterations;
    if (seconds < minSeconds && iterations < MAX_ITERATIONS)
      iterations = nextBatchSize(iterations, seconds, minSeconds);
    else if (each * SETTLING >= earlier) {
      return writeFileSync(resultPath, JSON.stringify({ seconds, iterations, firstSeconds }));
    }
    earlier = each;
  }
}

/** If the file exports run(), writes the share of the `call` mode that run() is. */
async function rehearse(resultPath, file, ...args) {
  const benchmark = await load(file, args);
  if (!benchmark) return;
  const cpuTime = () => process.cpuUsage().user + process.cpuUsage().system;
  await timeBatch(benchmark, 1);
  const counted = cpuTime();
  await timeBatch(benchmark, 1);
  writeFileSync(resultPath, String(Math.min(1, Math.max(0, cpuTime() - counted) / counted)));
}

async function call(file, ...args) {
  await timeBatch(await load(file, args), 1);
}

const [mode, ...words] = process.argv.slice(2);
await { time, rehearse, call }[mode](...words);
// A timer or a server that the benchmark left open must not keep the process alive.
process.exit(0);
