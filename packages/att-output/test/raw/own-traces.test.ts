// The raw trace decoder, on traces of our own. They need no data from outside the project.
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@diag/testing";
import { describe, expect, test } from "vitest";
import { codeOf, decodedRecords, ENTRY } from "../captures.ts";
import { gfx9, gfx12 } from "../raw-tokens.ts";
import { gfx9Trace } from "./gfx9-trace.ts";
import { rdnaTrace } from "./rdna-trace.ts";

async function decode({ bytes, code }) {
  const dir = scratchDir();
  writeFileSync(join(dir, "a.att"), bytes);
  writeFileSync(join(dir, "index.json"), JSON.stringify(code));
  return (await decodedRecords(dir, { codeIndex: join(dir, "index.json") }))[0];
}

const WAITS_AND_ENDS = [9, 11];
const gfx9Time = ([time, category, stall, duration]) => time + (WAITS_AND_ENDS.includes(category) ? duration : stall);
const endTime = ([time, , , duration]) => time + duration;

// The writers do not know the rules for stalls and states. The sums freeze what this decoder made of those while it
// equalled AMD's 0.1.6 on every real trace; change one only when the tests of real traces pass.
test.for([
  ["gfx9", gfx9Trace, gfx9Time, "5d416d3f63f3fddb"],
  ["gfx11", () => rdnaTrace(11), endTime, "5e0ed75f15de3269"],
  ["gfx12", () => rdnaTrace(12), endTime, "3e83b7937765f1d5"],
])("a %s trace with every token and op decodes to what was written", async ([, write, timeOf, sum]) => {
  const trace = write();
  expect(trace.bytes.length).toBeGreaterThan(2 ** 17);
  const { wave: waves, ...tables } = await decode(trace);
  const { wave: written, ...writtenTables } = trace.wrote;
  expect(tables).toEqual(writtenTables);
  expect(waves.map(({ cu, simd, wave_id, begin_time, end_time }) => [cu, simd, wave_id, begin_time, end_time])).toEqual(
    written.map(({ place }) => place),
  );
  for (const [index, { instructions }] of written.entries()) {
    const read = waves[index].instructions.map((row, at) => [
      row[1],
      row[4],
      row[5],
      instructions[at]?.[3] && timeOf(row),
    ]);
    expect(read.map(String)).toEqual(instructions.map(String));
  }
  expect(createHash("sha256").update(JSON.stringify(waves)).digest("hex").slice(0, 16)).toBe(sum);
});

describe("stalls and states, worked out on paper", () => {
  const code = codeOf(["v_nop", "global_load_dword v1, v0, off", "s_waitcnt vmcnt(0)", "s_endpgm"], { id: 0 });
  const [IDLE, EXEC, WAIT, STALL] = [1, 2, 3, 4];
  const waveOf = async (bytes) => {
    const [{ instructions, timeline }] = (await decode({ bytes, code })).wave;
    return { instructions: instructions.map((row) => row.slice(0, 4)), timeline };
  };

  test("gfx12: ready at 3, issued at 14, and a wait that is over at 25", async () => {
    const { entry, start, valu, pause, op, immediate, end } = gfx12;
    const ready = [24, { 0: 0b10100, 5: 1, 8: 1 }];
    expect(
      await waveOf(gfx12.trace([entry(ENTRY), start(), valu, ready, pause, op(34), pause, immediate, end])),
    ).toEqual({
      instructions: [
        [2, 6, 0, 1],
        [3, 3, 11, 13],
        [16, 9, 9, 10],
        [26, 11, 0, 6],
      ],
      timeline: [
        [IDLE, 1],
        [EXEC, 1],
        [STALL, 11],
        [EXEC, 2],
        [WAIT, 10],
        [EXEC, 6],
      ],
    });
  });

  test("gfx11: a ready token counts a cycle earlier, and before the instruction of its own cycle", async () => {
    const { entry, start, valu, pause, immediate, end } = gfx12;
    const [load, ready] = [
      [20, { 0: 0b010, 4: 5, 13: 34 }],
      [24, { 0: 0b10100, 8: 1 }],
    ];
    expect(
      await waveOf(gfx12.trace([entry(ENTRY), start(), valu, load, ready, pause, immediate, end], { 7: 3 })),
    ).toEqual({
      instructions: [
        [2, 6, 0, 1],
        [6, 3, 1, 3],
        [9, 9, 9, 10],
        [19, 11, 0, 6],
      ],
      timeline: [
        [IDLE, 1],
        [EXEC, 4],
        [STALL, 1],
        [EXEC, 2],
        [WAIT, 10],
        [EXEC, 6],
      ],
    });
  });

  test("gfx9: stalled at 16, issued at 28, a wait that is over at 76, and an end that drains", async () => {
    const { entry, start, op, pause, immediate, end } = gfx9;
    const stalled = [32, { 0: 13, 4: 1, 8: 1 }];
    const tokens = [
      entry(ENTRY),
      start(),
      op(5),
      stalled,
      pause(2),
      op(2),
      pause(10),
      immediate,
      pause(3),
      op(15),
      end,
    ];
    expect(await waveOf(gfx9.trace(tokens))).toEqual({
      instructions: [
        [8, 6, 0, 4],
        [16, 3, 12, 20],
        [36, 9, 44, 44],
        [80, 11, 0, 16],
      ],
      timeline: [
        [IDLE, 4],
        [EXEC, 8],
        [STALL, 12],
        [EXEC, 8],
        [WAIT, 44],
        [WAIT, 16],
      ],
    });
  });
});
