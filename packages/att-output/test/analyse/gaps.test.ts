import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import {
  checkTrace,
  convertTrace,
  diffTraces,
  formatCheck,
  formatDiff,
  formatReport,
  reportTrace,
} from "../../src/index.ts";
import { codeOf, demo, ENTRY, launchesOf, reportOf, straightWave, streamOf, waveOf } from "../captures.ts";
import { gfx12 } from "../raw-tokens.ts";

const ADD = "v_add_f32_e32 v0, v0, v0";
const CODE = codeOf(["global_load_dword v1, v0, s[0:1]", "s_waitcnt vmcnt(0)", ...Array(47).fill(ADD), "s_endpgm"]);
const NO_LINE = 99;

const tenWaves = (make) => Array.from({ length: 10 }, (_, wave) => make({ begin: 10_000 * wave }));
const WAVES = tenWaves((place) => straightWave(CODE, { 2: 2000 }, place));
const firstLines = (text) => text.split("\n").slice(0, 2).join("\n");

const withUnmatched = (amount, stall = 0) => {
  const steps = CODE.code.slice(1).map(([, , line]) => ({ line, stall: line === 2 ? 2000 : 0 }));
  const ending = Array(amount).fill({ line: NO_LINE, stall });
  return streamOf(
    CODE,
    tenWaves((place) => waveOf(CODE, [...steps.slice(0, 50 - amount), ...ending], place)),
  );
};
const withCutWaves = (amount) => {
  const { t, rows } = launchesOf(WAVES);
  return streamOf(CODE, [
    ...WAVES,
    { t, rows: rows.filter(([time, , , , start]) => start || time < 10_000 * (10 - amount)) },
  ]);
};
function withoutIndex() {
  const dir = streamOf(CODE, WAVES);
  rmSync(join(dir, "code-index.json"));
  return dir;
}
async function withoutFiles(pattern, amount) {
  const [{ dir }] = (await convertTrace(withCutWaves(0), { out: scratchDir() })).runs;
  for (const name of readdirSync(dir)
    .filter((file) => pattern.test(file))
    .slice(0, amount))
    rmSync(join(dir, name));
  return dir;
}

const unmatched = (share) => `${share}% of the instructions are unmatched to code`;

test.for([
  ["a few unmatched instructions", () => withUnmatched(5), unmatched(10), "memory", true, "passed"],
  ["a few that hold most cycles", () => withUnmatched(5, 900), unmatched(10), "undecided", true, "failed"],
  ["mostly unmatched instructions", () => withUnmatched(40), unmatched(80), "undecided", false, "failed"],
  ["no code", withoutIndex, unmatched(100), "undecided", false, "failed"],
  ["one cut wave", () => withCutWaves(1), "the trace is cut short", "memory", false, "failed"],
  ["many cut waves", () => withCutWaves(3), "the trace is cut short", "undecided", false, "failed"],
  [
    "lost packets",
    () => streamOf(CODE, [...WAVES, { t: "info", values: [1] }]),
    "part of the trace was lost",
    "memory",
    false,
    "failed",
  ],
  ["a missing wave file", () => withoutFiles(/_wv/, 1), "1 file could not be read", "memory", false, "failed"],
  ["most wave files missing", () => withoutFiles(/_wv/, 6), "6 files could not be read", "undecided", false, "failed"],
  ["no occupancy file", () => withoutFiles(/^occ/, 1), "the occupancy records are missing", "memory", true, "passed"],
])("every answer on a capture with %s says so first", async ([, make, gap, bound, ok, outcome]) => {
  const input = await make();
  const [report, check] = [await reportTrace(input), await checkTrace(input)];
  const diff = await diffTraces(streamOf(CODE, WAVES), input, { failAbovePercent: 5 });
  expect(report.runs[0].verdict).toMatchObject({ bound, gaps: [gap] });
  expect([check.ok, diff.gate.outcome]).toEqual([ok, outcome]);
  for (const text of [formatReport(report), formatCheck(check), formatDiff({ ...diff, gate: null })]) {
    expect(firstLines(text)).toContain(gap);
  }
});

test("a whole capture has no gaps", async () => {
  expect((await reportOf(withCutWaves(0))).verdict).toMatchObject({ bound: "memory", gaps: [] });
});

test("a cut baseline makes no candidate slower", async () => {
  expect(await diffTraces(withCutWaves(3), withCutWaves(0))).toMatchObject({
    verdict: "inconclusive",
    obstacles: ["in the baseline, the trace is cut short"],
  });
});

test("a run that cannot be read is named first, also when a kernel is chosen", async () => {
  const root = scratchDir();
  cpSync(demo("synthetic-before"), join(root, "good"), { recursive: true });
  cpSync(await withoutFiles(/^filenames/, 1), join(root, "unfinished"), { recursive: true });
  const check = await checkTrace(root);
  expect(check.ok).toBe(false);
  for (const text of [formatReport(await reportTrace(root)), formatCheck(check)]) {
    expect(firstLines(text)).toContain("Incomplete: 1 run could not be read.");
  }
  expect((await reportOf(root, { kernel: "row_dot" })).verdict.gaps).toEqual(["1 other run could not be read"]);
});

test("a trace that fits its code only by skipping most lines is unmatched", async () => {
  const dir = scratchDir();
  const codeIndex = join(dir, "code.json");
  const listing = Array(20).fill([ADD, "s_add_i32 s0, s0, 1", "ds_nop"]).flat();
  writeFileSync(codeIndex, JSON.stringify(codeOf([...listing, "s_endpgm"], { id: 0 })));
  writeFileSync(
    join(dir, "a.att"),
    gfx12.trace([gfx12.entry(ENTRY), gfx12.start(), ...Array(20).fill(gfx12.valu), gfx12.end]),
  );
  expect((await reportOf(dir, { codeIndex })).totals).toEqual({ waves: 1, instructions: 21, unmatched: 21 });
});

test("a directory of PC samples that has none is useless", async () => {
  const dir = scratchDir();
  writeFileSync(join(dir, "filenames.json"), JSON.stringify({ gfxip: 9, gfxv: "vega", pc_sampling: true }));
  writeFileSync(join(dir, "code.json"), JSON.stringify(CODE));
  expect(await checkTrace(dir)).toMatchObject({ ok: false, runs: [{ problems: [{ code: "no_samples" }] }] });
});
