import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, scratchDir, sharedPath } from "@diag/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { editsByBits } from "../../src/analyse/diff/common-subsequence.ts";
import { describeResources } from "../../src/analyse/shape/occupancy-limit.ts";
import { parseElf } from "../../src/formats/code/elf.ts";
import { needsOf } from "../../src/formats/code/metadata.ts";
import { diffTraces, formatReport, reportTrace } from "../../src/index.ts";
import { matrixCycles } from "../../src/model/architectures.ts";
import { describeLongPhase } from "../../src/rules/verdict/long-phase.ts";
import { arbitraryWaves, codeOf, launchesOf, MIXED_CODE, reportOf, straightWave, streamOf } from "../captures.ts";
import { buildCodeObject } from "../code-object.ts";
import { unpackViewerDir } from "../shared-cases.ts";

const [LOAD, LDS, ADD] = ["global_load_dwordx4 v[4:7], v0, s[0:1]", "ds_read_b32 v1, v0", "v_add_f32_e32 v0, v0, v0"];
const MFMA = "v_mfma_f32_16x16x16_bf16 a[0:3], v[0:1], v[2:3], a[0:3]";
const WAIT = "s_waitcnt vmcnt(0)";
const field = (...parts) => sharedPath("field", "att", ...parts);

/** One wave on each SIMD, in as many rounds as asked for. */
function captureOf(listing, stalls, rounds = 1) {
  const code = codeOf([...Array(60).fill("s_nop 0"), ...listing]);
  const shifted = Object.fromEntries(Object.entries(stalls).map(([line, stall]) => [Number(line) + 60, stall]));
  const waves = Array.from({ length: 4 * rounds }, (_, at) =>
    straightWave(code, shifted, { simd: at % 4, begin: 100_000 * (at >> 2) }),
  );
  return streamOf(code, [launchesOf(waves), ...waves]);
}

test.for([
  ["memory_latency", [LOAD, WAIT], { 2: 900 }, /loads earlier/, /more waves|more at a time/],
  [
    "memory_latency",
    [LOAD, WAIT, "v_mov_b32 v255, 0", "v_accvgpr_write_b32 a9, 0"],
    { 2: 900 },
    /10 VGPRs must go/,
    /Launch/,
  ],
  ["memory_pipe", [LOAD, WAIT], { 1: 900 }, /fewer bytes/, /loads earlier/],
  ["spills", ["scratch_load_dword v255, off, off", WAIT], { 2: 900 }, /Stop the spills/, /prefetch|more waves/],
])("the finding is %s (%#)", async ([finding, listing, stalls, wanted, unwanted]) => {
  const { verdict } = await reportOf(captureOf(listing, stalls, 2));
  expect(verdict).toMatchObject({ bound: "memory", finding });
  expect(verdict.advice.join()).toMatch(wanted);
  expect(verdict.advice.join()).not.toMatch(unwanted);
});

test("a grid whose waves all start at once is too small, and no register need go", async () => {
  const { verdict, resources } = await reportOf(captureOf([LOAD, WAIT], { 2: 900 }));
  expect([verdict.finding, resources.limit, resources.excess]).toEqual(["small_grid", "grid", null]);
});

test.for([
  [{ vgprs: 130 }, 3, "vgprs", 2],
  [{ vgprs: 160, workgroupSize: 512 }, 2, "vgprs", 32],
  [{ ldsBytes: 32_768 }, 2, "lds", 10_923],
  [{ sgprs: 108 }, 7, "sgprs", 8],
  [{}, 8, "wave_slots", null],
  [{}, 2, "unknown", null],
])("on gfx942, a kernel with %j at %d waves is limited by %s", ([own, peak, limit, excess]) => {
  const needs = { vgprs: 8, sgprs: 16, ldsBytes: 0, workgroupSize: 256, lanes: 64, ...own };
  const waves = Array(peak).fill({ se: 0, header: { cu: 0, simd: 0, begin: 0, end: 9 } });
  const measurement = { store: { waves }, log: { launches: { starts: 0 } }, tables: { engines: [] } };
  expect(describeResources(measurement, "gfx942", needs, [])).toMatchObject({ limit, excess });
});

test("back-to-back MFMAs are near the limit, and the pipe caps what a cure saves", async () => {
  const stalls = Object.fromEntries(Array.from({ length: 285 }, (_, at) => [at + 1, 12]));
  const { verdict, shape } = await reportOf(captureOf(Array(285).fill(MFMA), stalls, 2));
  expect(shape.pipes.matrix).toBeCloseTo(0.95);
  expect(verdict.ceiling).toMatchObject({ pipe: "matrix", floorCycles: 2 * 285 * 16, isNearLimit: true });
  expect(verdict.causes.find(({ cause }) => cause === "issue").maxSaving).toBeLessThan(0.051);
});

test.for([
  ["v_mfma_f32_32x32x8f16", "gfx90a", 64],
  ["v_mfma_f32_32x32x8_f16", "gfx942", 32],
  ["v_mfma_f32_16x16x4_f32", "gfx942", 32],
  ["v_mfma_f32_16x16x4_4b_f16", "gfx942", 32],
  ["v_mfma_f32_16x16x32_fp8_fp8", "gfx942", 16],
  ["v_mfma_f64_16x16x4_f64", "gfx950", 64],
  ["v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[4:11], 0", "gfx950", 32],
  ["v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:7], v[4:7], 0 cbsz:4 blgp:4", "gfx950", 16],
])("%s on %s takes %d cycles", ([isa, target, cycles]) => {
  expect(matrixCycles(isa, target)).toBe(cycles);
});

test("no share is above 100%", () => {
  const dir = scratchDir();
  const property = fc.asyncProperty(arbitraryWaves, async (waves) => {
    const { shape, verdict } = await reportOf(streamOf(MIXED_CODE, waves, { dir }));
    const ofCauses = verdict.causes.flatMap(({ share, maxSaving = 0 }) => [share, maxSaving]);
    for (const share of [...Object.values(shape.pipes), ...Object.values(shape.states), ...ofCauses]) {
      expect(share).toBeGreaterThanOrEqual(0);
      expect(share).toBeLessThanOrEqual(1);
    }
  });
  return fc.assert(property, { numRuns: 50 });
});

test("vector instructions that overlap count once", async () => {
  const code = codeOf([ADD, WAIT]);
  const waves = [0, 1].map((slot) => straightWave(code, { 2: 92 }, { wave_id: slot }));
  expect((await reportOf(streamOf(code, waves))).shape.pipes.vector).toBe(0.04);
});

test("a joint wait is split by the latencies of other waits, or not at all", async () => {
  const joint = [LOAD, LDS, LDS, LDS, "s_waitcnt vmcnt(0) lgkmcnt(0)"];
  const [unsplit] = (await reportOf(captureOf(joint, { 5: 796 }))).waits;
  expect(unsplit.uncharged).toBe(4 * 800);
  const [split] = (await reportOf(captureOf([...joint, LDS, "s_waitcnt lgkmcnt(0)"], { 5: 796, 7: 76 }))).waits;
  expect(split).toMatchObject({ uncharged: 0, operations: { 0: { line: 61, charged: 4 * 720 } } });
});

test("s_endpgm is no hotspot: its store is", async () => {
  const report = await reportTrace(captureOf(["global_store_dword v0, v1, s[0:1]", "s_endpgm"], { 2: 900 }));
  expect(report.runs[0].instructions.at(-1)).toMatchObject({ isa: "s_endpgm", blamed: 0 });
  expect(formatReport(report)).not.toContain("s_endpgm");
  const { categories, cost } = report.runs[0];
  expect(categories[0].category).toBe("vmem");
  expect(categories.at(-1)).toMatchObject({ category: "end", hits: 4, exposed: 0 });
  expect(categories.reduce((sum, { exposed }) => sum + exposed, 0)).toBe(cost.exposed);
});

test("of waves that take turns, only what leaves the matrix pipe idle counts", async () => {
  // A wave's MFMAs take 320 cycles, and its LDS phase 480, so the pipe idles for 160 in each turn.
  const code = codeOf([...Array(20).fill(MFMA), "s_barrier", ...Array(10).fill(LDS), "s_barrier"]);
  const stallOf = (line) => (line <= 20 ? 12 : line === 21 ? 156 : line <= 31 ? 44 : 0);
  const stalls = Object.fromEntries(Array.from({ length: 32 }, (_, at) => [at + 1, stallOf(at + 1)]));
  const waves = Array.from({ length: 16 }, (_, at) => straightWave(code, stalls, { wave_id: at % 3, begin: 480 * at }));
  const { verdict, shape } = await reportOf(streamOf(code, waves));
  expect(verdict.bound).toBe("lds");
  expect(verdict.matrixIdle[0]).toMatchObject({ cause: "lds", share: expect.closeTo(0.95, 1) });
  const idle = verdict.matrixIdle.reduce((sum, { amount }) => sum + amount, 0);
  expect(idle / shape.traced.span).toBeCloseTo(1 - shape.pipes.matrix, 2);
});

test("a long phase without MFMAs is named", () => {
  const listing = [
    ["matrix", 0],
    ["barrier", 5],
    ["vmem", 40],
    ["lds", 20],
    ["lds", 20],
    ["barrier", 10],
    ["lds", 5],
  ];
  const instructions = listing.map(([category, blamed], line) => ({ category, blamed, charged: 0, line, loop: 0 }));
  expect(describeLongPhase({ instructions, isOfIdleMatrix: true })).toMatch(/lines 2-5, .* 90% .*1 memory, 2 LDS/);
  expect(describeLongPhase({ instructions: instructions.slice(2, 5), isOfIdleMatrix: true })).toBeUndefined();
});

test("many runs open with a line for each kernel", async () => {
  const report = await reportTrace(captureOf([LOAD, WAIT], { 1: 900 }, 2));
  const text = formatReport({ ...report, runs: Array(20).fill(report.runs[0]) });
  expect(text).toMatch(/^20 runs of 1 kernel\b.*20 memory pipe/s);
});

test("a diff says whether the work compares, and that the bound changed", async () => {
  const before = captureOf([LOAD, WAIT], { 2: 900 }, 2);
  const diff = await diffTraces(before, captureOf([LOAD, LOAD, WAIT], { 1: 900 }, 2));
  expect(diff.work).toMatchObject({ isComparable: false, sentence: expect.stringContaining("2.00 times") });
  expect(diff.changes).toEqual([{ what: "bound", baseline: "memory latency", candidate: "memory pipe" }]);
  expect((await diffTraces(before, captureOf([LOAD, ADD, WAIT], {}, 2))).work.isComparable).toBe(true);
});

test("the edits by bits keep a longest common subsequence", () => {
  const keys = fc.array(fc.constantFrom("a", "b", "c"), { maxLength: 80, size: "max" });
  const property = fc.property(keys, keys, (before, after) => {
    let lengths = Array(after.length + 1).fill(0);
    for (const key of before) {
      const above = lengths;
      lengths = [0];
      for (const [at, other] of after.entries())
        lengths.push(key === other ? above[at] + 1 : Math.max(above[at + 1], lengths[at]));
    }
    const steps = editsByBits(before, after).flatMap((edit) => Array(edit.count).fill(edit));
    const kept = (list, absent, dropped) =>
      steps.filter((step) => !step[absent]).flatMap((step, at) => (step[dropped] ? [] : list[at]));
    expect(kept(before, "added", "removed")).toEqual(kept(after, "removed", "added"));
    expect(kept(before, "added", "removed")).toHaveLength(lengths.at(-1));
  });
  return fc.assert(property);
});

describeWith(["clang"], "the metadata note", () => {
  test("gives what a compiled kernel needs", () => {
    const path = buildCodeObject(join(scratchDir(), "scale.co"), { target: "gfx90a" });
    const elf = parseElf(readFileSync(path), path);
    expect(needsOf(elf, "scale")).toMatchObject({ lanes: 64, workgroupSize: 256, spilledVgprs: 0 });
    expect(needsOf(elf, "another")).toBeUndefined();
  });
});

describeWith(["shared"], "real captures", () => {
  test.for([
    ["vec-add", "memory_bandwidth"],
    ["softmax", "memory_pipe"],
    ["hgemm-splitk", "small_grid"],
  ])("%s is bound by %s", async ([name, finding]) => {
    expect((await reportOf(unpackViewerDir("rocprofv3", name))).verdict.finding).toBe(finding);
  });

  test("softmax names its traffic, with the assumption, and its busy vector pipe", async () => {
    const { verdict } = await reportOf(unpackViewerDir("rocprofv3", "softmax"));
    expect(verdict.sentence).toMatch(/^Bound by memory: 50% .*If all lanes are active.*vector pipe is busy 65%/);
  });
});

describeWith(["shared", "llvm-objdump"], "raw traces", () => {
  test("say how many registers must go", async () => {
    const { resources } = await reportOf(field("spills-told-to-use-fewer-registers", "cap"));
    expect(resources).toMatchObject({ needs: { vgprs: 256, spilledVgprs: 4 }, limit: "vgprs", excess: 88 });
  });

  test.for([
    ["consecutive-kernels-merged", undefined, ["gather_rows", "poly_eval"]],
    ["consecutive-kernels-merged", "poly", ["poly_eval"]],
    ["preloaded-kernarg-loses-name", "fused_bias", ["fused_bias"]],
    ["kernel-names-stay-mangled", "blas::axpy", ["void blas::axpy<float>(float*)"]],
  ])("of %s, with the kernel %s, have a report for each kernel", async ([name, kernel, names]) => {
    const { runs } = await reportTrace(field(name, "cap"), { kernel });
    expect(runs.map(({ demangledKernels }) => demangledKernels.join())).toEqual(names);
  });
});
