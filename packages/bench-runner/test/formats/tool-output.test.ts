import { describe, expect, test } from "vitest";
import { parseCallgrind } from "../../src/formats/tool-output/callgrind.ts";
import { parsePerfStat } from "../../src/formats/tool-output/perf-stat.ts";
import { parseTextSize } from "../../src/formats/tool-output/section-sizes.ts";
import { fixtureText } from "../samples.ts";

describe("perf stat", () => {
  test.each([
    ["repeat5", { "task-clock": 0.39, instructions: null }],
    ["unprivileged", { "task-clock": 1.14, instructions: null, "page-faults": 44 }],
    ["child-stderr-exit3", { "task-clock": 1.51 }],
    ["software-events-o-file", { "major-faults": 0, user_time: 1186000, system_time: 0, cycles: null, absent: null }],
  ])("%s gives each event under the name that was asked for, and null for a missing counter", (name, expected) => {
    expect(parsePerfStat(fixtureText(`perf/${name}.txt`), Object.keys(expected))).toEqual(expected);
  });

  test("adds up the cores of a hybrid CPU, and keeps clocks in milliseconds", () => {
    const text =
      "700;;cpu_core/instructions/;1;100.00;;\n50;;cpu_atom/instructions/u;1;100.00;;\n2000000;ns;task-clock;1\n1,5;msec;cpu-clock";
    expect(parsePerfStat(text, ["instructions", "task-clock", "cpu-clock"])).toEqual({
      instructions: 750,
      "task-clock": 2,
      "cpu-clock": 1.5,
    });
  });
});

test.each([
  ["7;;cpu_core/instructions:u/;1;70.00\n3;;cpu_atom/instructions:u/;1;30.00", { "instructions:u": 10 }],
  ["7;;cpu_core/instructions/u;1;100.00\n<not counted>;;cpu_atom/instructions/u;0;0.00", { "instructions:u": 7 }],
  ["44;;page-faults:u;1;100.00\n47;;page-faults;1;100.00", { "page-faults:u": 44, "page-faults": 47 }],
  ["2500000;;task-clock:u;2500000;100.00", { "task-clock": 2.5 }],
  ["500;;cycles;1;50.00", { cycles: null }],
])("perf's %j is %j", (text, expected) => {
  expect(parsePerfStat(text, Object.keys(expected))).toEqual(expected);
});

describe("valgrind's profiles", () => {
  test.each([
    ["callgrind", 600008],
    ["callgrind-cachesim", 600011],
    ["cachegrind", 600011],
  ])("%s.out has %i instructions", (name, instructions) => {
    expect(parseCallgrind(fixtureText(`valgrind/${name}.out`), name).instructions).toBe(instructions);
  });

  test("a function has its own cost, not that of its calls, and recursion is one function", () => {
    const text =
      "positions: instr line\nevents: Dr Ir\nsummary: 0 60\nfn=(1) main\n1 1 9 5\ncfn=(2) walk\ncalls=1 0\n* * 0 55\n+1 +1 3\nfn=(2)\n1 1 0 25\nfn=(3) walk'2\n-1 * 0 30";
    expect([...parseCallgrind(text, "out").functions]).toEqual([
      ["main", 5],
      ["walk", 55],
    ]);
  });

  test("a file without a summary is an error, not a count", () => {
    expect(() => parseCallgrind("", "7.cg")).toThrow("7.cg: has no count of instructions");
  });
});

test("size gives the text section, or null", () => {
  const text = fixtureText("size/sysv.txt");
  expect([parseTextSize(text), parseTextSize(text + text), parseTextSize("")]).toEqual([67, 2 * 67, null]);
});
