import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDiagError } from "@diag/calls";
import { memoryFolder } from "@diag/io";
import { mutatedBytes } from "@diag/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import * as core from "../src/core.ts";
import { checkRun, exportRun, openRecorder, pruneRun, readStep, syncRun } from "../src/index.ts";
import { fixture, newRun, recordedRun } from "./tensors.ts";

const logsOf = (run) => readdirSync(join(run, "numbers")).map((name) => join(run, "numbers", name));
const values = (step) => ({ loss: 1 / (1 + step), norms: { a: { ["__proto__"]: 2 }, b: 3 }, text: "雪" });
const logValues = ({ keys }) => Object.fromEntries(keys.map(({ key, logValue }) => [key, logValue]));

async function smallLog() {
  const run = await recordedRun([0, 1, 2], 1, values);
  const [path] = logsOf(run);
  const marker = readFileSync(join(run, "probe-run.json"));
  const checkWith = (bytes) =>
    core.checkRun(memoryFolder("run", { "probe-run.json": marker, [path.slice(run.length + 1)]: bytes }));
  return { run, whole: readFileSync(path), checkWith };
}

test("plain values take one file, and come back as they were", async () => {
  const { run } = await smallLog();
  expect([readdirSync(run), logsOf(run).length]).toEqual([["numbers", "probe-run.json"], 1]);
  expect(JSON.stringify(logValues(await readStep(run, 1)))).toBe(JSON.stringify(values(1)));
});

test("a log that is cut anywhere gives all its whole saves", async () => {
  const { whole, checkWith } = await smallLog();
  const seen = [];
  for (let length = 0; length <= whole.length; length++) {
    const { status, steps, code } = await checkWith(whole.subarray(0, length)).catch((error) => error);
    seen.push(code ?? `${status} ${steps}`);
  }
  expect([...new Set(seen)]).toEqual(["empty_run", "healthy 1", "healthy 2", "healthy 3"]);
});

test("damage inside a log is a gap, and the saves after it are read", async () => {
  const { whole, checkWith } = await smallLog();
  whole[whole.length - 130] ^= 1;
  expect(await checkWith(whole)).toMatchObject({
    status: "undecided",
    steps: 2,
    gaps: [{ code: "unreadable_record" }],
  });
  const isAnswered = (bytes) => checkWith(Buffer.from(bytes)).then(({ steps }) => steps <= 3, isDiagError);
  await fc.assert(fc.asyncProperty(mutatedBytes(whole), isAnswered), { numRuns: 200 });
});

test("sync copies a log again once it has grown, and spares a file that is no log", async () => {
  const [run, copy] = [newRun(), newRun()];
  const recorder = await openRecorder(run);
  for (const step of [0, 1]) {
    await recorder.save(step, values(step));
    expect(await syncRun(run, copy)).toMatchObject({ steps: step + 1, files: 1 });
  }
  appendFileSync(logsOf(copy)[0], "more");
  expect(await syncRun(run, copy)).toMatchObject({ files: 0, skipped: 1 });
  writeFileSync(logsOf(copy)[0], "mine");
  expect([(await syncRun(run, copy)).failed, readFileSync(logsOf(copy)[0], "utf8")]).toEqual([1, "mine"]);
});

test("prune removes only the full logs without a step that stays", async () => {
  const wide = Object.fromEntries(Array.from({ length: 20 }, (_, index) => [index, "x".repeat(30_000)]));
  const run = await recordedRun([1, 2, 3, 4, 5, 6, 7, 8, 9, 10], 1, () => ({ loss: 1, wide }));
  const { steps, warnings } = await pruneRun(run, { keepEvery: 7, apply: true });
  expect([steps.filter(({ keep }) => !keep).map(({ step }) => step), warnings[0].code]).toEqual([
    [1, 2, 3, 4],
    "numbers_stay",
  ]);
  expect(await checkRun(run)).toMatchObject({ status: "healthy", steps: 6 });
});

test("an export of many steps opens some, among them the first bad one", async () => {
  const run = await recordedRun([...new Array(1500).keys()], 1, (step) => ({ loss: step === 701 ? Number.NaN : 1 }));
  const out = newRun();
  expect(await exportRun(run, out)).toMatchObject({ steps: 752, warnings: [{ code: "steps_thinned" }] });
  expect(readdirSync(join(out, "run-0/train"))).toContain("701.js");
});

test("a run of version 1 takes logs, and is then of version 2", async () => {
  const run = newRun();
  cpSync(fixture("run-version-1"), run, { recursive: true });
  await (await openRecorder(run)).save(100, { more: 2 }, "eval");
  expect(logValues(await readStep(run, 100, { phase: "eval" }))).toMatchObject({ loss: 0.5, more: 2 });
  expect(JSON.parse(readFileSync(join(run, "probe-run.json"), "utf8")).schema.version).toBe(2);
});

test("a frozen run of version 2 opens whole", async () => {
  const run = fixture("run-version-2");
  expect(await checkRun(run)).toMatchObject({
    status: "healthy",
    steps: 3,
    abandoned: [{ firstStep: 1, lastStep: 2, findings: [{ firstStep: 2 }] }],
  });
  expect(logValues(await readStep(run, 1))).toEqual({ loss: 0.25, norms: { a: 1, b: 2 }, text: "a fox" });
});
