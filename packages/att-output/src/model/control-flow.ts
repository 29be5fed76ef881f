import type { CodeIndex, CodeRow } from "./code-index.ts";
import { addInt64, compareInt64 } from "./int64.ts";
import { branchDistance, classify, type IsaClass } from "./isa.ts";

export const NOWHERE = -1;

/** How the rows of a code index follow each other. Silent instructions are stepped over. All arrays are by row. */
export interface ControlFlow {
  readonly classes: readonly IsaClass[];
  /** The row itself, or for a silent one the first traced row after it. */
  readonly traced: Int32Array;
  readonly next: Int32Array;
  /** Where a taken branch leads. */
  readonly target: Int32Array;
}

export function buildControlFlow(code: CodeIndex): ControlFlow {
  const { rows } = code;
  const classes = rows.map((row) => (row.kind === "instruction" ? classify(row.isa) : "silent"));
  const traced = new Int32Array(rows.length).fill(NOWHERE);
  const next = traced.slice();
  const target = traced.slice();

  let following: { row: number; entry: CodeRow } | undefined;
  for (const { row, entry } of byAddress(rows).reverse()) {
    if (following?.entry.pc.codeObjectId === entry.pc.codeObjectId) next[row] = traced[following.row] ?? NOWHERE;
    traced[row] = classes[row] === "silent" ? (next[row] ?? NOWHERE) : row;
    following = { row, entry };
  }
  for (const [row, { isa, pc }] of rows.entries()) {
    const distance = classes[row] === "branch" ? branchDistance(isa) : undefined;
    if (distance === undefined) continue;
    const landing = code.find({ codeObjectId: pc.codeObjectId, address: addInt64(pc.address, distance) });
    target[row] = traced[landing ?? NOWHERE] ?? NOWHERE;
  }
  return { classes, traced, next, target };
}

/** The instructions, ordered by code object and address. */
export function byAddress(rows: readonly CodeRow[]): { row: number; entry: CodeRow }[] {
  return rows.flatMap((entry, row) => (entry.kind === "instruction" ? [{ row, entry }] : [])).sort(comparePlaces);
}

function comparePlaces({ entry: a }: { entry: CodeRow }, { entry: b }: { entry: CodeRow }): number {
  return compareInt64(a.pc.codeObjectId, b.pc.codeObjectId) || compareInt64(a.pc.address, b.pc.address);
}
