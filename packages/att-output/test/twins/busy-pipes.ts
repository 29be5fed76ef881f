// What wasm/busy-pipes.wat.ts does, in plain TypeScript: a set of busy cycles for each pipe.

const MAX_SPAN_CYCLES = 2 ** 16;
const [MATH, VECTOR] = [
  ["matrix", "valu"],
  ["matrix", "valu", "memory"],
];
const ALL = [...VECTOR, "scalar"];

/** By an instruction's pipe, two choices: the pipes that hide its idle and stall cycles, and those that hide its issue. */
const CHOICES = {
  matrix: [
    [["valu"], []],
    [["matrix"], []],
  ],
  valu: [
    [["valu"], []],
    [["matrix"], ["matrix"]],
  ],
  memory: [
    [MATH, MATH],
    [["memory"], []],
  ],
  scalar: [
    [VECTOR, VECTOR],
    [["scalar"], []],
  ],
  none: [
    [ALL, ALL],
    [[], []],
  ],
};

export class BusyPipes {
  busy = { matrix: new Set(), valu: new Set(), memory: new Set(), scalar: new Set() };

  /** A span takes the first free cycles from its start on. */
  occupy(pipe, start, cycles) {
    const busy = this.busy[pipe];
    const wanted = busy.size + Math.min(cycles, MAX_SPAN_CYCLES);
    for (let cycle = start; busy.size < wanted; cycle++) busy.add(cycle);
  }

  add({ pipe, time, stall, duration }) {
    if (pipe !== "none") this.occupy(pipe, time + stall, duration - stall);
    if (pipe === "matrix") this.occupy("valu", time + stall, Math.floor((3 * (duration - stall)) / 4));
  }

  /** The hidden idle, stall and issue cycles, by the choice that hides more. The second wins a tie. */
  measure({ pipe, time, stall, duration }, previousEnd) {
    const [first, second] = CHOICES[pipe].map(([waiting, issuing]) => [
      this.overlap(waiting, previousEnd, time),
      this.overlap(waiting, time, time + stall),
      this.overlap(issuing, time + stall, time + duration),
    ]);
    const total = ([idle, stalled, issue]) => idle + stalled + issue;
    return total(first) > total(second) ? first : second;
  }

  overlap(pipes, from, to) {
    const cycles = new Set(pipes.flatMap((pipe) => [...this.busy[pipe]]));
    return [...cycles].filter((cycle) => cycle >= from && cycle < to).length;
  }
}
