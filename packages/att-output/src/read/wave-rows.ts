import { DiagError } from "@diag/errors";
import * as z from "zod";
import type { Table } from "../model/table.ts";
import type { Wave } from "../model/wave.ts";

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
    time[index] = cells[at + INSTRUCTION.time] ?? 0;
    category[index] = cells[at + INSTRUCTION.category] ?? 0;
    stall[index] = cells[at + INSTRUCTION.stall] ?? 0;
    duration[index] = cells[at + INSTRUCTION.duration] ?? 0;
    // A value that its column cannot hold comes back changed.
    const fits =
      time[index] === cells[at + INSTRUCTION.time] &&
      category[index] === cells[at + INSTRUCTION.category] &&
      stall[index] === cells[at + INSTRUCTION.stall] &&
      duration[index] === cells[at + INSTRUCTION.duration];
    if (!fits) throw outOfRange(subject, "instruction", table, index);
  }
}

export function copyTimeline(table: Table, wave: Wave, subject: string): void {
  wave.resizeStates(table.length);
  const { cells, length } = table;
  const { state, stateCycles } = wave;
  for (let index = 0; index < length; index++) {
    state[index] = cells[2 * index] ?? 0;
    stateCycles[index] = cells[2 * index + 1] ?? 0;
    if (state[index] !== cells[2 * index] || stateCycles[index] !== cells[2 * index + 1]) {
      throw outOfRange(subject, "timeline entry", table, index);
    }
  }
}

function outOfRange(subject: string, what: string, table: Table, row: number): DiagError {
  return new DiagError("wrong_format", `${subject}: ${what} ${row} has a value out of range: [${table.row(row)}]`);
}
