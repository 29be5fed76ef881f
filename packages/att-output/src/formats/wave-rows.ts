import { DiagError } from "@diag/calls";
import * as z from "zod";
import type { Table } from "../model/table.ts";
import type { Wave } from "../model/wave.ts";

// Leaves room for sums of times to stay exact.
const MAX_TIME = 2 ** 52;
export const timeSchema = z.int().min(-MAX_TIME).max(MAX_TIME);

/** An engine, CU, SIMD, slot or similar id. */
export const placeSchema = z.int().min(0).max(0xffff);

/** What a source may know of a wave's launch, under the names that record streams and wave files share. */
export const launchShape = {
  contexts: placeSchema.optional(),
  dispatcher: placeSchema.optional(),
  workgroup_id: placeSchema.optional(),
  cluster_id: placeSchema.optional(),
};

/** Where an instruction row of some source keeps each value. All keep stall and duration at 2 and 3. */
export const INSTRUCTION = { time: 0, category: 1, stall: 2, duration: 3, place: 4 } as const;

/** Copies all of the instructions but their rows, whose notation differs between sources. */
export function copyInstructions(table: Table, wave: Wave, subject: string): void {
  wave.resize(table.length);
  const { cells, width, length } = table;
  const { time, category, stall, duration } = wave;
  for (let index = 0, at = 0; index < length; index++, at += width) {
    const start = cells[at + INSTRUCTION.time] ?? 0;
    const kind = cells[at + INSTRUCTION.category] ?? 0;
    const stalled = cells[at + INSTRUCTION.stall] ?? 0;
    const cycles = cells[at + INSTRUCTION.duration] ?? 0;
    const fits =
      Math.abs(start) <= MAX_TIME && (kind & 0xff) === kind && (stalled | 0) === stalled && (cycles | 0) === cycles;
    if (!fits) throw outOfRange(subject, "instruction", table, index);
    time[index] = start;
    category[index] = kind;
    stall[index] = stalled;
    duration[index] = cycles;
  }
}

export function copyTimeline(table: Table, wave: Wave, subject: string): void {
  wave.resizeStates(table.length);
  const { cells, length } = table;
  const { state, stateCycles } = wave;
  for (let index = 0; index < length; index++) {
    const kind = cells[2 * index] ?? 0;
    const cycles = cells[2 * index + 1] ?? 0;
    if ((kind & 0xff) !== kind || (cycles | 0) !== cycles) throw outOfRange(subject, "timeline entry", table, index);
    state[index] = kind;
    stateCycles[index] = cycles;
  }
}

function outOfRange(subject: string, what: string, table: Table, row: number): DiagError {
  return new DiagError("wrong_format", `${subject}: ${what} ${row} has a value out of range: [${table.row(row)}]`);
}
