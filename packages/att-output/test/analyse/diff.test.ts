import { describeWith, scratchDir } from "@diag/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { diffSchema, diffTraces } from "../../src/index.ts";
import {
  arbitraryWaves,
  codeOf,
  codesOf,
  launchesOf,
  MIXED_CODE,
  straightWave,
  streamOf,
  waveOf,
} from "../captures.ts";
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
    const { unmatched, instructions } = diff.runs[0].totals;
    const [verdict, outcome] = unmatched > instructions / 2 ? ["inconclusive", "failed"] : ["unchanged", "passed"];
    expect(diff).toMatchObject({ verdict, grew: [], shrank: [], gate: { outcome } });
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
  ["a small change that the spread could hide", [100, 700, 200, 600, 150, 670], 5, "inconclusive", "undecided"],
  ["a single wave", [900], 5, "inconclusive", "undecided"],
])("the gate on %s", async ([, stalls, failAbovePercent, verdict, outcome]) => {
  expect(await diffTraces(traceOf(STEADY), traceOf(stalls), { failAbovePercent })).toMatchObject({
    verdict,
    gate: { outcome },
  });
});

/** Rounds of waves that each live `cycles`, on engines whose clocks start at `origins`. */
function kernelOf({ rounds, slots, cycles, origins = [0] }) {
  const code = codeOf(LISTING);
  const records = origins.flatMap((origin, se) => {
    const waves = Array.from({ length: rounds * slots }, (_, wave) =>
      straightWave(
        code,
        { 2: cycles - 20 },
        { begin: origin + cycles * Math.floor(wave / slots), wave_id: wave % slots },
      ),
    );
    return [{ t: "se", se }, launchesOf(waves), ...waves];
  });
  return streamOf(code, records);
}

test.for([
  ["fewer, longer waves", { rounds: 2, slots: 4, cycles: 1500 }, 3000, "faster", "passed"],
  ["quicker waves, of which fewer fit", { rounds: 8, slots: 2, cycles: 700 }, 5600, "slower", "failed"],
  [
    "engines on unrelated clocks",
    { rounds: 4, slots: 4, cycles: 1000, origins: [0, 9e5] },
    4000,
    "unchanged",
    "passed",
  ],
])("the kernel's span decides: %s", async ([, shape, candidate, verdict, outcome]) => {
  const baseline = kernelOf({ rounds: 4, slots: 4, cycles: 1000 });
  expect(await diffTraces(baseline, kernelOf(shape), { failAbovePercent: 5 })).toMatchObject({
    verdict,
    span: { baseline: 4000, candidate },
    gate: { outcome },
  });
});

test("different targets and decoders are warned of", async () => {
  const code = codeOf(["s_barrier", "s_endpgm"]);
  const wave = straightWave(code);
  const withMessage = { ...wave, instructions: [wave.instructions[0].with(1, 11), ...wave.instructions] };
  const diff = await diffTraces(streamOf(code, [withMessage]), streamOf(code, [wave], { gfxip: 12 }));
  expect(codesOf(diff)).toEqual(["targets_differ", "decoders_differ"]);
  expect(diff).toMatchObject({ verdict: "inconclusive", obstacles: ["cycles of gfx9 and gfx12 do not compare"] });
});

test("a trace without waves cannot be compared", async () => {
  await expect(diffTraces(traceOf(STEADY), traceOf([]))).rejects.toMatchObject({ code: "no_waves" });
});

describeWith(["shared"], "real captures of one kernel", () => {
  test("better line information is no change of code, and each catch-all line is warned of", async () => {
    const [before, after] = ["before", "after"].map((side) => unpackViewerDir("rocprofv3", `flash-attn-${side}`));
    const diff = await diffTraces(before, after, { failAbovePercent: 2 });
    expect(diff).toMatchObject({ verdict: "unchanged", code: { changed: false }, gate: { outcome: "passed" } });
    expect(diff.warnings.map(({ message }) => /^(\w+):.* coarse: (\d+%)/.exec(message).slice(1))).toEqual([
      ["Baseline", "92%"],
      ["Candidate", "68%"],
    ]);
  });
});
