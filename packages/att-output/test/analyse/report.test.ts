import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@diag/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  arbitraryWaves,
  codeOf,
  codesOf,
  ENTRY,
  MIXED_CODE,
  reportOf,
  straightWave,
  streamOf,
  waveOf,
} from "../captures.ts";

const sumOf = (items, field) => items.reduce((sum, item) => sum + item[field], 0);
const ADD = "v_add_f32_e32 v0, v0, v0";

/** The viewer's rules done the slow way: sorted queues of spans, and sets of cycles. */
function hiddenByLine(waves) {
  const hidden = new Map();
  const pipeOf = ([, category, , , , address]) =>
    address === ENTRY + 24
      ? "matrix"
      : { 6: "valu", 3: "memory", 4: "memory", 5: "memory", 1: "scalar", 2: "scalar" }[category];
  for (const onSimd of Map.groupBy(waves, ({ simd }) => simd).values()) {
    const spans = onSimd
      .flatMap(({ instructions }) => instructions)
      .flatMap((i) => {
        const span = { pipe: pipeOf(i), start: i[0] + i[2], cycles: i[3] - i[2] };
        return span.pipe === "matrix"
          ? [span, { ...span, pipe: "valu", cycles: Math.floor(0.75 * span.cycles) }]
          : [span];
      });
    const [busy, ends] = [new Set(), {}];
    for (const { pipe, start, cycles } of spans.sort((a, b) => a.start - b.start)) {
      ends[pipe] = Math.max(ends[pipe] ?? 0, start);
      for (let step = 0; step < cycles; step++) busy.add(`${pipe}${ends[pipe]++}`);
    }
    const overlap = (pipes, from, to) =>
      Array.from({ length: to - from }, (_, step) => from + step).filter((cycle) =>
        pipes.some((pipe) => busy.has(`${pipe}${cycle}`)),
      ).length;
    for (const { instructions, begin_time } of onSimd) {
      for (const [index, i] of instructions.entries()) {
        const from = index > 0 ? instructions[index - 1][0] + instructions[index - 1][3] : begin_time;
        const [whole, beforeIssue] = [
          (...pipes) => overlap(pipes, from, i[0] + i[3]),
          (...pipes) => overlap(pipes, from, i[0] + i[2]),
        ];
        const choices = {
          matrix: () => [beforeIssue("valu"), beforeIssue("matrix")],
          valu: () => [beforeIssue("valu"), whole("matrix")],
          memory: () => [whole("valu", "matrix"), beforeIssue("memory")],
          scalar: () => [whole("valu", "matrix", "memory"), beforeIssue("scalar")],
        }[pipeOf(i)]?.() ?? [whole("valu", "matrix", "memory", "scalar")];
        const line = (i[5] - ENTRY) / 4 + 1;
        if (i[4] !== 0) hidden.set(line, (hidden.get(line) ?? 0) + Math.max(...choices));
      }
    }
  }
  return hidden;
}

test("a stall is hidden as well after 150 million cycles as at the start", async () => {
  const code = codeOf([ADD, "s_waitcnt vmcnt(0)"]);
  const [rounds, gap] = [5000, 30_000];
  const busy = waveOf(code, Array(rounds).fill({ line: 1, idle: gap - 4 }));
  const stalled = waveOf(code, Array(rounds).fill({ line: 2, stall: gap - 4 }), { wave_id: 1 });
  const { instructions } = await reportOf(streamOf(code, [busy, stalled]));
  expect(instructions.find(({ line }) => line === 2).hidden).toBe(4 * rounds);
});

describe("for any waves", () => {
  const forAnyReport = (check) => {
    const dir = scratchDir();
    const property = fc.asyncProperty(arbitraryWaves, fc.constantFrom("innermost", "outermost"), async (waves, frame) =>
      check(await reportOf(streamOf(MIXED_CODE, waves, { dir }), { frame }), waves),
    );
    return fc.assert(property, { numRuns: 50 });
  };

  test("hidden latency equals that of sorted queues", () =>
    forAnyReport(({ instructions }, waves) => {
      expect(new Map(instructions.map(({ line, hidden }) => [line, hidden]))).toEqual(hiddenByLine(waves));
    }));

  test("every roll-up has the same total", () =>
    forAnyReport((run) => {
      for (const list of ["instructions", "sourceLines", "loops", "categories"]) {
        for (const [field, total] of Object.entries(run.cost))
          expect(sumOf(run[list], field), `${list} ${field}`).toBe(total);
      }
      expect([run.cost.blamed, sumOf(run.verdict.causes, "amount")]).toEqual([run.cost.exposed, run.cost.exposed]);
    }));

  test("charged cycles add up to the waits' exposed cycles", () =>
    forAnyReport(({ instructions, waits, sourceLines }) => {
      const waiting = instructions.filter(({ category }) => category === "wait");
      expect(sumOf(instructions, "charged") + sumOf(waits, "uncharged")).toBe(sumOf(waiting, "exposed"));
      expect(sumOf(sourceLines, "charged")).toBe(sumOf(instructions, "charged"));
      for (const wait of waits) expect(wait.uncharged).toBeGreaterThanOrEqual(0);
    }));
});

const [LOAD, STORE, LDS] = ["global_load_b32 v1, v0, s[0:1]", "global_store_b32 v0, v1, s[0:1]", "ds_load_b32 v1, v0"];

test.for([
  ["a scalar buffer load", 9, ["s_buffer_load_dword s0, s[4:7], 0x0", "s_waitcnt lgkmcnt(0)"], [1], []],
  ["an image load", 11, ["image_load v0, v1, s[0:7] dmask:0x1", "s_waitcnt vmcnt(0)"], [1], []],
  ["an image sample", 12, ["image_sample v0, v1, s[0:7], s[8:11]", "s_wait_samplecnt 0x0"], [1], []],
  [
    "an atomic that returns nothing",
    11,
    ["global_atomic_add_u32 v0, v1, s[0:1]", LOAD, "s_waitcnt vmcnt(0)"],
    [2],
    [1, 2],
  ],
  [
    "an atomic that returns",
    12,
    ["global_atomic_add_u32 v2, v0, v1, s[0:1] th:TH_ATOMIC_RETURN", "s_wait_loadcnt 0x0"],
    [1],
    [1],
  ],
  ["a store count after null", 11, [STORE, STORE, STORE, "s_waitcnt_vscnt null, 0x2"], [1], [1, 2, 3]],
  ["a combined wait", 12, [LOAD, LOAD, LDS, LDS, "s_wait_loadcnt_dscnt 0x101"], [1, 3], [1, 2]],
  [
    "a flat load at its second wait",
    9,
    ["flat_load_dword v1, v[2:3]", "s_waitcnt lgkmcnt(0)", "s_waitcnt vmcnt(0)"],
    [1],
    [],
  ],
  ["scalar loads, which end in any order", 9, ["s_load_dword s0, s[0:1], 0x0", LDS, "s_waitcnt lgkmcnt(1)"], [], []],
  ["everything, at s_wait_idle", 12, [LOAD, STORE, LDS, "s_wait_idle"], [1, 2, 3], [1, 2, 3]],
])("the last wait finds %s", async ([, gfxip, listing, fixed, amd]) => {
  const code = codeOf(listing);
  const input = streamOf(code, [straightWave(code)], { gfxip });
  for (const [waitRules, lines] of Object.entries({ fixed, amd })) {
    const wait = (await reportOf(input, { waitRules })).waits.find(({ line }) => line === listing.length);
    expect(wait.operations.map(({ line }) => line).sort(), waitRules).toEqual(lines);
  }
});

test("source lines go by the innermost or the outermost frame", async () => {
  const input = streamOf(MIXED_CODE, [waveOf(MIXED_CODE, [1, 2, 3])]);
  const hitsBy = async (frame) =>
    (await reportOf(input, { frame })).sourceLines.map(({ source, hits }) => `${source} ${hits}`);
  expect(await hitsBy("innermost")).toEqual(["a.h:1 2", "k.hip:3 1"]);
  expect(await hitsBy("outermost")).toEqual(["k.hip:3 2", "k.hip:4 1"]);
});

test("loops nest and count their trips, and a block that merely jumps back is no loop", async () => {
  const code = codeOf([
    ADD,
    ADD,
    "s_cbranch_scc1 65534",
    "s_cbranch_scc1 65532",
    "s_branch 1",
    "s_endpgm",
    "s_branch 65534",
  ]);
  const taken = (line) => ({ line, taken: true });
  const inner = [2, taken(3), 2, taken(3), 2, 3];
  const run = await reportOf(
    streamOf(code, [waveOf(code, [1, ...inner, taken(4), 1, ...inner, 4, taken(5), taken(7), 6])]),
  );
  expect(run.loops).toMatchObject([
    { line: 2, lastLine: 3, parent: 1, entries: 2, trips: 6, tripsPerEntry: 3, hits: 12 },
    { line: 1, lastLine: 4, parent: null, entries: 1, trips: 2, hits: 4, exposedWithInner: 64 },
    { line: null, hits: 3 },
  ]);
  expect(run.shape.branches[0]).toEqual({ line: 3, hits: 6, taken: 4, takenShare: 4 / 6 });
});

describe("the verdict", () => {
  const filler = Array(60).fill("s_nop 0");
  const verdictOf = async (listing, stalls, waves = 4) => {
    const code = codeOf([...listing, ...filler]);
    return (
      await reportOf(
        streamOf(
          code,
          Array.from({ length: waves }, (_, simd) => straightWave(code, stalls, { simd })),
        ),
      )
    ).verdict;
  };

  test.for([
    ["memory", [LOAD, "s_waitcnt vmcnt(0)"], { 2: 900 }],
    ["lds", [LDS, "s_waitcnt lgkmcnt(0)"], { 2: 900 }],
    ["barrier", ["s_barrier"], { 1: 900 }],
    ["matrix", ["v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]"], { 1: 900 }],
    ["issue", Array(400).fill(ADD), {}],
    ["mixed", [LOAD, "s_waitcnt vmcnt(0)", "s_barrier"], { 2: 900, 3: 900 }],
    // The trace cannot say which of the two this wait was for.
    ["mixed", [LOAD, LDS, "s_waitcnt vmcnt(0) lgkmcnt(0)"], { 3: 2000 }],
  ])("is %s (%#)", async ([bound, listing, stalls]) => {
    const verdict = await verdictOf(listing, stalls);
    expect(verdict).toMatchObject({
      bound,
      sentence: expect.stringMatching(/\d%/),
      coverage: expect.stringContaining("4 of 4 waves"),
    });
    expect(verdict.advice).not.toEqual([]);
  });

  test("holds back on a thin capture", async () => {
    expect(await verdictOf(["s_barrier"], { 1: 900 }, 2)).toMatchObject({
      bound: "undecided",
      sentence: expect.stringContaining("too thin"),
      advice: [],
    });
  });
});

describe("the shape", () => {
  const launch = (slot, begin, end) =>
    [
      [begin, 0, 0, slot, 1],
      [end, 0, 0, slot, 0],
    ].map((row) => [...row, 1, ENTRY, 0, 0, 0, 0, 0]);
  const engines = (realtimeOf) =>
    [0, 1].flatMap((se) => [
      { t: "se", se },
      {
        t: "occupancy",
        rows: [0, 1, 2, 3].flatMap((slot) => launch(slot, 1000, se === 1 && slot === 3 ? 2000 : 1100)),
      },
      { t: "realtime", rows: realtimeOf(se) },
    ]);

  test("puts shader engines on one clock, and finds the straggler", async () => {
    const { shape } = await reportOf(
      streamOf(
        MIXED_CODE,
        engines((se) => [
          [100, 5000 + 20 * se],
          [2600, 5100 + 20 * se],
        ]),
      ),
    );
    expect(shape.clock).toEqual({
      isAligned: true,
      shifts: [
        { se: 0, cycles: 0 },
        { se: 1, cycles: 500 },
      ],
      cyclesPerMicrosecond: 2500,
    });
    expect(shape.stragglers).toEqual([{ se: 1, cu: 0, simd: 0, slot: 3, begin: 1500, end: 2500 }]);
    expect(shape.occupancy).toMatchObject({ launchedWaves: 8, begin: 1000, end: 2500, meanWaves: 1700 / 1500 });
    expect([0, 30, 70, 199].map((step) => shape.occupancy.waves[step])).toEqual([4, 0, 4, 1]);
  });

  test("says so when an engine has no realtime samples", async () => {
    expect(
      codesOf(
        await reportOf(
          streamOf(
            MIXED_CODE,
            engines((se) => (se === 0 ? [[1, 1]] : [])),
          ),
        ),
      ),
    ).toContain("unaligned_clocks");
  });

  test("has the shares of states, pipes and barriers", async () => {
    const { shape } = await reportOf(
      streamOf(MIXED_CODE, [
        waveOf(MIXED_CODE, [
          { line: 7, cycles: 40 },
          { line: 2, cycles: 10 },
          { line: 10, stall: 46 },
        ]),
      ]),
    );
    expect(shape).toMatchObject({
      states: { exec: 0.54, stall: 0.46 },
      pipes: { matrix: 0.4, vector: 0.3, memory: 0.1, scalar: 0 },
      barriers: { hits: 1, shareOfWaveTime: 0.5 },
    });
  });
});

test("host-trap PC samples, which are counted as hits, rank a directory without waves", async () => {
  const dir = scratchDir();
  const { code } = codeOf([ADD, "s_waitcnt vmcnt(0)"]);
  writeFileSync(join(dir, "filenames.json"), JSON.stringify({ gfxip: 9, pc_sampling: true, wave_filenames: null }));
  writeFileSync(join(dir, "code.json"), JSON.stringify({ code: code.map((row, at) => row.with(6, [0, 50, 450][at])) }));
  const run = await reportOf(dir);
  expect(run).toMatchObject({
    rankedBy: "samples",
    verdict: { bound: "memory" },
    instructions: [{ line: 2, samples: 450 }, { line: 1 }],
  });
});
