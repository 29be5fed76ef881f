import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { diffTraces, formatDiff, formatReport, reportTrace } from "../../src/index.ts";
import { blameTable } from "../../src/present/blame-table.ts";
import { codeOf, codesOf, launchesOf, reportOf, straightWave, streamOf, waveOf } from "../captures.ts";

const [LOAD, WAIT] = ["global_load_dwordx4 v[4:7], v0, s[0:1]", "s_waitcnt vmcnt(0)"];
const times = (amount, isa) => Array(amount).fill(isa);
const placeOf = (at) => ({ simd: at % 4, begin: 100_000 * (at >> 2) });

function captureOf(listing, stallsOf = () => ({})) {
  const code = codeOf(listing);
  const waves = Array.from({ length: 8 }, (_, at) => straightWave(code, stallsOf(at), placeOf(at)));
  return streamOf(code, [launchesOf(waves), ...waves]);
}

test.for([
  ["v_cndmask_b32_e32 v0, v1, v2, vcc", /compares and selects \(v_cndmask_b32\).*select less/, /address|packed/],
  ["v_mad_u64_u32 v[0:1], s[0:1], v2, v3, 0", /address arithmetic/, /select|packed/],
  ["v_exp_f32_e32 v0, v0", /fast forms/, /address|packed/],
  ["v_fma_f16 v0, v0, v0, v0", /packed instructions/, /address/],
  ["v_fma_f32 v0, v0, v0, v0", /float arithmetic \(v_fma_f32\)/, /address|packed/],
  ["v_pk_fma_f32 v[0:1], v[0:1], v[0:1], v[0:1]", /v_pk_fma_f32/, /address|packed/],
  ["ds_bpermute_b32 v0, v1, v2", /DPP/, /address|bank|Read LDS/],
])("the advice on a kernel of %s follows that", async ([isa, wanted, unwanted]) => {
  const advice = (await reportOf(captureOf([...times(90, isa), ...times(5, "v_add_u32_e32 v0, v0, v1")]))).verdict
    .advice;
  expect(advice.join()).toMatch(wanted);
  expect(advice.join()).not.toMatch(unwanted);
});

test.for([
  [WAIT, true],
  ["s_waitcnt vmcnt(1)", false],
])("%s in a loop of an issue-bound kernel is named as a drain: %s", async ([wait, isNamed]) => {
  const code = codeOf([LOAD, LOAD, wait, ...times(60, "v_exp_f32_e32 v0, v0"), "s_cbranch_scc1 65472"]);
  const trip = code.code.slice(1).map(([, , line]) => ({ line, stall: line === 3 ? 100 : 0, taken: line === 64 }));
  const waves = Array.from({ length: 8 }, (_, at) => waveOf(code, [...trip, ...trip], placeOf(at)));
  const { verdict } = await reportOf(streamOf(code, waves));
  expect([verdict.bound, /\(line 3\) drains them all/.test(verdict.advice.join())]).toEqual(["issue", isNamed]);
});

test("a full memory pipe with all of HBM's traffic is near its limit", async () => {
  const code = codeOf([...times(20, LOAD), WAIT]);
  const waves = Array.from({ length: 16 }, (_, at) =>
    straightWave(code, { 1: 9000 }, { simd: at % 4, wave_id: at >> 2 }),
  );
  const { verdict } = await reportOf(streamOf(code, waves));
  expect(verdict).toMatchObject({ finding: "memory_pipe", ceiling: { pipe: "hbm", isNearLimit: true } });
  expect(verdict.ceiling.sentence).toMatch(/^Near its limit.*at most about 10%/);
});

test("the first place to look is of the verdict's cause, though another costs more", async () => {
  const stalls = { 1: 500, ...Object.fromEntries(Array.from({ length: 30 }, (_, at) => [at + 2, 100 + at])) };
  const run = await reportOf(captureOf([LOAD, ...times(30, "ds_read_b32 v1, v0")], () => stalls));
  const { title, lines } = blameTable(run, 2);
  expect([run.verdict.bound, title.includes("LDS first"), lines]).toEqual(["lds", true, [31, 1]]);
});

test("the kernel's own line is a catch-all, and its cost is not put on one load", async () => {
  const own = [LOAD, ...times(59, "v_exp_f32_e32 v0, v0")].map((isa) => [isa, "k.py:1"]);
  const run = await reportOf(
    captureOf([...own, ...times(40, "v_mov_b32 v0, v1"), ["s_endpgm", "k.py:1"]], () => ({ 1: 9 })),
  );
  expect(codesOf(run)).toContain("coarse_lines");
  expect(blameTable(run, 1).rows[0].slice(4)).toEqual(["v_exp_f32_e32 v0, v0", "1.0%, as 1 of 59"]);
});

test("a list of runs cuts no verdict off", async () => {
  const report = await reportTrace(captureOf(times(90, "v_exp_f32_e32 v0, v0")));
  const text = formatReport({ ...report, runs: [...report.runs, ...report.runs] });
  expect(text).toMatch(/Bound by instruction issue; near its limit\n/);
});

test("a diff within noise gives a next step, and a clear one needs none", async () => {
  const side = (isa, base, spread) => captureOf([LOAD, WAIT, ...times(30, isa)], (at) => ({ 2: base + spread * at }));
  const stepOf = async (...sides) => formatDiff(await diffTraces(...sides)).match(/^Try: .*/m)?.[0];
  expect(await stepOf(side("s_nop 0", 900, 200), side("v_nop", 910, 200))).toMatch(/Time many launches.*under \d+%/);
  expect(await stepOf(side("s_nop 0", 900, 0), side("v_nop", 900, 0))).toMatch(/what bounds the candidate/);
  expect(await stepOf(side("v_nop", 900, 0), side("v_nop", 900, 0))).toMatch(/rebuilt/);
  expect(await stepOf(side("s_nop 0", 900, 0), side("v_nop", 90_000, 0))).toBeUndefined();
});

const DISPATCHES =
  "Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n1,add,0,100\n2,gemm(int),0,500\n3,gemm(int),0,400\n";

test.for([
  ["1_kernel_trace.csv", DISPATCHES],
  ["1_counter_collection.csv", `${DISPATCHES}1,add,0,100\n`],
  ["1_kernel_stats.csv", "Name,Calls,TotalDurationNs\nadd,1,100\ngemm(int),2,900\n"],
])("%s alone names the kernels to trace, and how", async ([name, text]) => {
  const dir = scratchDir();
  writeFileSync(join(dir, name), text);
  for (const input of [dir, join(dir, name)])
    await expect(reportTrace(input)).rejects.toThrow(/90% gemm \(2 calls\); 10% add \(1 call\).*rocprofv3 --att/);
});
