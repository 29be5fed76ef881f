import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, scratchDir } from "@diag/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkTrace, convertTrace, listRuns } from "../../src/index.ts";
import { codeOf, codesOf, decodedRecords, ENTRY, joinBatches, readJson, readRecords, reportOf } from "../captures.ts";
import { gfx9, gfx12 } from "../raw-tokens.ts";
import { casePath, sharedCases } from "../shared-cases.ts";

const ADD = "v_add_f32_e32 v0, v0, v0";
const NAME = "1_2_shader_engine_0_1.att";

function captureOf(bytes, listing = [ADD, ADD, ADD, "s_endpgm"], id = 0) {
  const dir = scratchDir();
  writeFileSync(join(dir, NAME), bytes);
  writeFileSync(join(dir, "code.json"), JSON.stringify(codeOf(listing, { id })));
  return [dir, { codeIndex: join(dir, "code.json") }];
}

const hitLines = ({ instructions }) => instructions.map(({ line }) => line).sort();

describe("what no real capture covers is reported, and what follows it stays unmatched", () => {
  const { start, end, valu, op } = gfx12;
  test.for([
    ["nothing unusual", [start(), valu, valu, valu, end], [], [1, 2, 3, 4]],
    ["a trap", [start(), valu, op(6), valu, end], ["trap", "unmatched"], [1]],
    ["a context save", [start(), valu, start(66), valu, end], ["context_switch", "unmatched"], [1]],
    ["lost packets", [start(), valu, gfx12.lostPackets, valu, end], ["data_lost", "unmatched"], [1]],
    ["a clock past 2^52", [start(), valu, [64, { 0: 1, 12: 2 ** 52 - 1 }], valu, end], ["data_lost", "unmatched"], [1]],
    ["an end without a start", [end, start(), valu, valu, valu, end], ["end_without_start"], [1, 2, 3, 4]],
    ["a wave that never ends", [start(), valu, valu], ["truncated"], [1, 2]],
    ["other code than what ran", [start(), valu, op(41), end], ["code_mismatch", "unmatched"], [1]],
  ])("gfx12: %s", async ([, tokens, warnings, lines]) => {
    const run = await reportOf(...captureOf(gfx12.trace([gfx12.entry(ENTRY), ...tokens])));
    expect([codesOf(run), hitLines(run)]).toEqual([warnings, lines]);
  });

  test.for([
    ["s_swappc_b64 s[0:1], s[2:3]", ["indirect_jump", "unmatched"], [1, 2]],
    ["s_getpc_b64 s[0:1]", [], [1, 2, 3, 4]],
  ])("gfx12: the token of %s", async ([isa, warnings, lines]) => {
    const trace = gfx12.trace([gfx12.entry(ENTRY), start(), valu, op(5), valu, end]);
    const run = await reportOf(...captureOf(trace, [ADD, isa, ADD, "s_endpgm"]));
    expect([codesOf(run), hitLines(run)]).toEqual([warnings, lines]);
  });

  const [add, endProgram] = [gfx9.op(5), gfx9.op(15)];
  const samples = (...steps) => steps.flatMap((ticks) => [gfx9.pause(ticks), gfx9.counters]);
  test.for([
    ["a replay", [add, gfx9.op(21), add, add], ["replay"], [1, 2, 3, 4]],
    ["a trap", [add, gfx9.op(29), add], ["trap", "unmatched"], [1]],
    ["a context save", [add, gfx9.misc(6), add], ["context_switch", "unmatched"], [1]],
    ["lost packets", [add, gfx9.misc(2), add], ["data_lost", "unmatched"], [1]],
    ["a gap between counter samples", [add, add, add, ...samples(10, 10, 40)], ["counter_gaps"], [1, 2, 3, 4]],
    ["even counter samples", [add, add, add, ...samples(10, 10, 14)], [], [1, 2, 3, 4]],
  ])("gfx9: %s", async ([, tokens, warnings, lines]) => {
    const run = await reportOf(
      ...captureOf(gfx9.trace([gfx9.entry(ENTRY), gfx9.start(), ...tokens, endProgram, gfx9.end])),
    );
    expect([codesOf(run), hitLines(run)]).toEqual([warnings, lines]);
  });

  test.for([
    [1, "gfx10"],
    [5, "MI400"],
  ])("layout %d is refused as %s", async ([layout, name]) => {
    const refusal = { code: "unsupported", message: expect.stringMatching(`${NAME}.*${name}.*--decoder amd`) };
    await expect(reportOf(...captureOf(gfx12.trace([], { 7: layout })))).rejects.toMatchObject(refusal);
  });
});

test("a wave counts its context switches in a byte", async () => {
  const trace = gfx12.trace([gfx12.start(), ...Array(300).fill(gfx12.start(89)), gfx12.end]);
  expect((await decodedRecords(...captureOf(trace)))[0].wave).toMatchObject([{ contexts: 255 }]);
});

test("a barrier wait that left no token gets the gap between its neighbours", async () => {
  const trace = gfx12.trace([gfx12.entry(ENTRY), gfx12.start(), gfx12.valu, gfx12.pause, gfx12.valu, gfx12.end], {
    59: 1,
  });
  const run = await reportOf(...captureOf(trace, [ADD, "s_barrier_wait -1", ADD, "s_endpgm"]));
  expect(run.instructions.find(({ line }) => line === 2)).toMatchObject({ hits: 1, latency: 10, stall: 0 });
});

test.for([
  [true, [1, 2, 3, 4]],
  [false, []],
])("a marker after the wave applies to it if it says loaded before (%s)", async ([early, lines]) => {
  const wave = [gfx12.entry(0x50000 + ENTRY), gfx12.start(), gfx12.valu, gfx12.valu, gfx12.valu, gfx12.end];
  const trace = gfx12.trace([...wave, ...gfx12.markers(7, 0x50000, early)]);
  expect(hitLines(await reportOf(...captureOf(trace, undefined, 7)))).toEqual(lines);
});

test("a wave's file has its dispatcher and workgroup", async () => {
  const start = gfx12.longStart({ pipe: 2, me: 1, workgroup: 9 });
  const [dir, options] = captureOf(gfx12.trace([gfx12.entry(ENTRY), start, gfx12.pause, gfx12.valu, gfx12.end]));
  const [run] = (await convertTrace(dir, { ...options, out: scratchDir() })).runs;
  const { wave } = readJson(join(run.dir, "se0_sm0_sl0_wv0.json"));
  expect(wave).toMatchObject({ dispatcher: 0x12, me_id: 1, pipe_id: 2, workgroup_id: 9 });
});

test("check explains a trace that is mostly zeros, and one that is nothing else", async () => {
  const padded = await checkTrace(...captureOf(Buffer.concat([gfx12.trace([]), Buffer.alloc(2 ** 16)])));
  expect(padded).toMatchObject({
    ok: false,
    runs: [{ status: "useless", problems: [{ code: "mostly_zeros" }, { code: "no_waves" }] }],
  });
  await expect(checkTrace(...captureOf(Buffer.alloc(2 ** 16)))).rejects.toThrow(/starts with zeros/);
});

describe("a folder with several dispatches, processes and GPUs", () => {
  function folder() {
    const dir = scratchDir();
    const trace = (entry) => gfx12.trace([gfx12.entry(entry), gfx12.start(), gfx12.valu, gfx12.end]);
    const files = {
      "1_2_shader_engine_0_5": 0x1000,
      "1_2_SHADER_ENGINE_3_5": 0x1000,
      "9_2_shader_engine_0_5": 0x1000,
      "1_2_shader_engine_0_10": 0x2000,
    };
    for (const [name, entry] of Object.entries(files)) writeFileSync(join(dir, `${name}.att`), trace(entry));
    const [gemm, relu] = [
      codeOf([ADD, "s_endpgm"], { id: 0, name: "gemm" }),
      codeOf([ADD, "s_endpgm"], { id: 0, entry: 0x2000, name: "relu" }),
    ];
    const index = {
      code: [...gemm.code, ...relu.code].map((row, line) => row.with(2, line)),
      kernels: [...gemm.kernels, ...relu.kernels],
    };
    writeFileSync(join(dir, "index.json"), JSON.stringify(index));
    return { dir, codeIndex: join(dir, "index.json") };
  }

  test("gives separate runs, which can be listed and chosen", async () => {
    const { dir, codeIndex } = folder();
    const namesWith = async (choice) =>
      (await listRuns(dir, { codeIndex, ...choice })).runs.map(({ name, kernels }) => `${name} ${kernels}`);
    expect(await namesWith({})).toEqual(["1_2_dispatch_5 gemm", "9_2_dispatch_5 gemm", "1_2_dispatch_10 relu"]);
    expect(await namesWith({ kernel: "^re" })).toEqual(["1_2_dispatch_10 relu"]);
    expect(await namesWith({ dispatch: 5, run: "9_2_dispatch_5" })).toEqual(["9_2_dispatch_5 gemm"]);
    await expect(namesWith({ kernel: "conv" })).rejects.toMatchObject({
      code: "no_such_run",
      message: expect.stringContaining("gemm, relu"),
    });
    await expect(convertTrace(dir, { codeIndex, out: scratchDir(), flat: true })).rejects.toMatchObject({
      code: "several_runs",
    });
  });

  test("names a bad file or a bad run, and converts the others", async () => {
    const { dir, codeIndex } = folder();
    writeFileSync(join(dir, "1_2_shader_engine_1_5.att"), "not a trace at all");
    writeFileSync(join(dir, "1_2_shader_engine_0_7.att"), "");
    const out = scratchDir();
    const { runs, warnings } = await convertTrace(dir, { codeIndex, out, formats: "json" });
    expect(readdirSync(out).sort()).toEqual(["ui_output_att10", "ui_output_att_1_2_5", "ui_output_att_9_2_5"]);
    expect(runs[0].totals.waves).toBe(2);
    expect(runs[0].warnings[0]).toEqual({ code: "damaged_file", message: expect.stringContaining("engine_1_5.att") });
    expect(warnings).toEqual([
      { code: "damaged_file", message: expect.stringContaining("engine_0_7.att: the file is empty") },
    ]);
  });
});

describeWith(["shared"], "real raw traces", () => {
  test.for(sharedCases().filter(({ hasRaw }) => hasRaw))(
    "$name decodes to AMD's records",
    async ({ path, codeIndex }) => {
      const [ours, theirs] = [
        await decodedRecords(path("raw"), { codeIndex }),
        joinBatches(readRecords(path("records.ndjson.gz"))),
      ];
      for (const [se, records] of Object.entries(theirs)) {
        expect(Object.keys(ours[se]).sort()).toEqual(Object.keys(records).sort());
        // As text, since a deep comparison of a million instructions takes a minute.
        for (const [type, values] of Object.entries(records))
          expect(JSON.stringify(ours[se][type]) === JSON.stringify(values), `${se} ${type}`).toBe(true);
      }
    },
  );

  test.for(["gfx950", "gfx1100", "gfx1200"])(
    "any prefix of a %s trace decodes, and a cut inside a wave is flagged",
    async (target) => {
      const path = (file) => casePath("raw-traces", `${target}-gemm-tiled`, file);
      const bytes = readFileSync(path("raw/trace_0_shader_engine_0_1.att"));
      const options = { codeIndex: path("code-index.json") };
      const dir = scratchDir();
      const decodePrefix = (length) => {
        writeFileSync(join(dir, NAME), bytes.subarray(0, length));
        return decodedRecords(dir, options);
      };
      const whole = new Set((await decodePrefix(bytes.length))[0].wave.map((wave) => JSON.stringify(wave)));
      let cutWaves = 0;
      const property = fc.asyncProperty(fc.integer({ min: 8, max: bytes.length }), async (length) => {
        const { wave: waves = [] } = (await decodePrefix(length))[0];
        const isCut = waves.some((wave) => !whole.has(JSON.stringify(wave)));
        cutWaves += Number(isCut);
        if (isCut) expect(codesOf((await checkTrace(dir, options)).runs[0])).toContain("truncated");
      });
      await fc.assert(property, { numRuns: 40 });
      expect(cutWaves).toBeGreaterThan(10);
    },
  );

  test.for([
    ["gfx950-no-waves", "no_waves", "--att-target-cu"],
    ["gfx1200-unstitched", "unmatched", "1,122 of 1,132"],
  ])("check explains %s", async ([name, code, text]) => {
    const path = (file) => casePath("raw-traces", name, file);
    const { runs } = await checkTrace(path("raw"), { codeIndex: path("code-index.json") });
    expect(runs[0]).toMatchObject({ status: "useless", problems: [{ code, message: expect.stringContaining(text) }] });
  });
});
