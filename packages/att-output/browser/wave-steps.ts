import { type CodeRow, STEP_NUMBERS } from "../src/model/page-data.ts";

export interface Step {
  /** Negative where it is unmatched to code. */
  readonly line: number;
  readonly isa: string;
  readonly track: number;
  readonly begin: number;
  readonly stall: number;
  readonly cycles: number;
}

export const TRACKS: readonly { name: string; categories: readonly CodeRow["category"][] }[] = [
  { name: "matrix", categories: ["matrix"] },
  { name: "vector", categories: ["valu"] },
  { name: "scalar", categories: ["salu", "branch"] },
  { name: "memory", categories: ["vmem", "flat", "smem", "bvh"] },
  { name: "LDS", categories: ["lds"] },
  { name: "wait", categories: ["wait"] },
  { name: "barrier", categories: ["barrier"] },
  { name: "other", categories: [] },
];

export function decodeSteps(
  begin: number,
  numbers: readonly number[],
  rowByLine: ReadonlyMap<number, CodeRow>,
): Step[] {
  let [line, end] = [0, begin];
  return Array.from({ length: numbers.length / STEP_NUMBERS }, (_, index) => {
    const [lines = 0, gap = 0, stall = 0, cycles = 0] = numbers.slice(STEP_NUMBERS * index, STEP_NUMBERS * (index + 1));
    line += lines;
    end += gap + cycles;
    const { isa, category } = rowByLine.get(line) ?? {};
    const track = TRACKS.findIndex(({ categories }) => categories.length === 0 || categories.includes(category));
    return {
      line,
      isa: isa || (line < 0 ? "(unmatched to code)" : "(no text)"),
      track,
      begin: end - cycles,
      stall,
      cycles,
    };
  });
}
