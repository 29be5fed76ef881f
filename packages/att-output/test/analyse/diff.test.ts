import { describeWith, scratchDir } from "@diag/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { diffSchema, diffTraces } from "../../src/index.ts";
import { arbitraryWaves, codeOf, codesOf, MIXED_CODE, straightWave, streamOf, waveOf } from "../captures.ts";
import { unpackViewerDir } from "../shared-cases.ts";

const LISTING = [
  "global_load_dword v1, v0, s[0:1]",
  "s_waitcnt vmcnt(0)",
  "v_cmp_eq_u32_e32 vcc, 0, v1",
  "s_cbranch_vccz 0",
  "s_endpgm",
];

/** A trace with one wave for each stall of the wait. */
function traceOf(stalls, code = codeOf(LISTING), gfxip = 9) {
  const waves = stalls.map((stall, wave) => straightWave(code, { 2: stall }, { begin: 10_000 * wave }));
  return streamOf(code, waves, { gfxip });
}

const STEADY = [400, 404, 396, 400, 408, 392];

test("a trace against itself shows no change", () => {
  const dir = scratchDir();
  const property = fc.asyncProperty(arbitraryWaves, async (waves) => {
    const input = streamOf(MIXED_CODE, waves, { dir });
    const diff = diffSchema.parse(await diffTraces(input, input, { failAbovePercent: 0 }));
    expect(diff).toMatchObject({ verdict: "unchanged", grew: [], shrank: [], gate: { outcome: "passed" } });
    expect(diff.code.changed).not.toBe(true);
  });
  return fc.assert(property, { numRuns: 25 });
});

test("moved addresses and renamed registers are no change of code", async () => {
  const renamed = [
    "global_load_dword v7, v3, s[8:9]",
    "s_waitcnt vmcnt(0)",
    "v_cmp_eq_u32_e64 s[2:3], 0, v7",
    "s_cbranch_vccz 9",
    "s_endpgm",
    "s_nop 0",
  ];
  const code = codeOf(renamed, { id: 4, entry: 0x9000 });
  const candidate = streamOf(
    code,
    STEADY.map((stall, wave) => waveOf(code, [1, { line: 2, stall }, 3, 4, 5], { begin: 10_000 * wave })),
  );
  expect(await diffTraces(traceOf(STEADY), candidate)).toMatchObject({
    verdict: "unchanged",
    code: { changed: false },
    warnings: [],
  });
});

test("added, removed and moved instructions are told apart", async () => {
  const changed = [LISTING[2], LISTING[0], LISTING[1], "v_mov_b32_e32 v0, 1", LISTING[4]];
  const { code } = await diffTraces(traceOf(STEADY), traceOf(STEADY, codeOf(changed)));
  expect(code).toEqual({ changed: true, added: 1, removed: 1, moved: 1 });
});

test("what grew is listed per wave and per hit, and shrank when the sides are swapped", async () => {
  const [fast, slow] = [traceOf(STEADY), traceOf(STEADY.map((stall) => stall + 100))];
  const wait = { candidate: { isa: "s_waitcnt vmcnt(0)" } };
  expect(await diffTraces(fast, slow)).toMatchObject({
    verdict: "slower",
    grew: [{ ...wait, perWave: { delta: 100 }, perHit: { delta: 100 } }],
    shrank: [],
  });
  expect(await diffTraces(slow, fast)).toMatchObject({ verdict: "faster", grew: [], shrank: [wait] });
});

test.for([
  ["a clear slowdown above the limit", STEADY.map((stall) => stall + 100), 20, "slower", "failed"],
  ["a clear slowdown below the limit", STEADY.map((stall) => stall + 100), 30, "slower", "passed"],
  ["a slowdown that the spread could explain", [100, 900, 200, 1000, 150, 750], 5, "inconclusive", "undecided"],
  ["a single wave", [900], 5, "inconclusive", "undecided"],
])("the gate on %s", async ([, stalls, failAbovePercent, verdict, outcome]) => {
  expect(await diffTraces(traceOf(STEADY), traceOf(stalls), { failAbovePercent })).toMatchObject({
    verdict,
    gate: { outcome },
  });
});

test("different targets and decoders are warned of", async () => {
  const code = codeOf(["s_barrier", "s_endpgm"]);
  const wave = straightWave(code);
  const withMessage = { ...wave, instructions: [wave.instructions[0].with(1, 11), ...wave.instructions] };
  const diff = await diffTraces(streamOf(code, [withMessage]), streamOf(code, [wave], { gfxip: 12 }));
  expect(codesOf(diff)).toEqual(["targets_differ", "decoders_differ"]);
});

test("a trace without waves cannot be compared", async () => {
  await expect(diffTraces(traceOf(STEADY), traceOf([]))).rejects.toMatchObject({ code: "no_waves" });
});

describeWith(["shared"], "real captures of one kernel", () => {
  test("better line information is no change of code, and the coarse side is warned of", async () => {
    const [before, after] = ["before", "after"].map((side) => unpackViewerDir("rocprofv3", `flash-attn-${side}`));
    const diff = await diffTraces(before, after, { failAbovePercent: 2 });
    expect(diff).toMatchObject({ verdict: "unchanged", code: { changed: false }, gate: { outcome: "passed" } });
    expect(diff.warnings).toEqual([{ code: "coarse_lines", message: expect.stringMatching(/^Baseline: .* 92%/) }]);
  });
});
