import { validate } from "@diag/calls";
import * as z from "zod";
import { type CodeIndex, isNoPc } from "../../model/code-index.ts";
import { Table } from "../../model/table.ts";
import { UNMATCHED, Wave } from "../../model/wave.ts";
import { JsonScanner } from "../json/scanner.ts";
import { copyInstructions, copyTimeline, INSTRUCTION, launchShape, placeSchema, timeSchema } from "../wave-rows.ts";
import type { SlotListing } from "./manifest.ts";

const waveSchema = z.object({
  id: z.int(),
  begin: timeSchema,
  end: timeSchema,
  cu: placeSchema.default(0),
  ...launchShape,
});
const fileSchema = z.object({ wave: waveSchema });

const NOT_A_LINE = -2;
// Lines count from 0 or 1 in practice. An array serves those, and a map any others.
const DENSE_LINES = 2 ** 22;

/** Reads `se<se>_sm<simd>_sl<slot>_wv<n>.json` files, whose instructions are [time, category, stall, duration, line]. */
export class WaveFileParser {
  readonly #wave = new Wave();
  readonly #instructions = new Table(5);
  readonly #timeline = new Table(2);
  readonly #rowByLine = new Map<number, number>();
  readonly #denseRowByLine: Int32Array;
  /** How many instructions of the last wave named a line that `code.json` lacks. */
  strayInstructions = 0;

  constructor({ rows }: CodeIndex) {
    // rocprofv3 gives unmatched instructions a label's line, and the Python writer a blank row at pc 0.
    for (const [row, { kind, line, pc }] of rows.entries()) {
      if (kind === "instruction") this.#rowByLine.set(line, isNoPc(pc) ? UNMATCHED : row);
      else if (kind === "label" && !this.#rowByLine.has(line)) this.#rowByLine.set(line, UNMATCHED);
    }
    const lastLine = rows.reduce((most, { line }) => Math.max(most, line), 0);
    this.#denseRowByLine = new Int32Array(Math.min(lastLine + 1, DENSE_LINES)).fill(NOT_A_LINE);
    for (const [line, row] of this.#rowByLine) this.#denseRowByLine[line] = row;
  }

  /** The wave is valid until the next call. */
  parse(bytes: Uint8Array, path: string, { simd, slot }: SlotListing): Wave {
    const scanner = new JsonScanner(bytes, path);
    const instructions = this.#instructions.reset();
    const timeline = this.#timeline.reset();
    let fields: unknown;
    scanner.object((key) => {
      if (key !== "wave") return scanner.skip();
      fields = scanner.fields({
        instructions: () => scanner.rows(instructions),
        timeline: () => scanner.rows(timeline),
        waitcnt: () => scanner.skip(),
      });
    });
    scanner.expectEnd();

    const wave = this.#wave;
    const { cu, begin, end, ...launch } = validate(fileSchema, { wave: fields }, path).wave;
    wave.header = {
      cu,
      simd,
      slot,
      begin,
      end,
      contexts: launch.contexts ?? 0,
      dispatcher: launch.dispatcher,
      workgroupId: launch.workgroup_id,
      clusterId: launch.cluster_id,
    };
    copyInstructions(instructions, wave, path);
    copyTimeline(timeline, wave, path);
    this.#findRows(instructions, wave);
    return wave;
  }

  #findRows({ cells, width, length }: Table, { row: rows }: Wave): void {
    const dense = this.#denseRowByLine;
    this.strayInstructions = 0;
    for (let index = 0; index < length; index++) {
      const line = cells[index * width + INSTRUCTION.place] ?? 0;
      const row = (line >= 0 && line < dense.length ? dense[line | 0] : this.#rowByLine.get(line)) ?? NOT_A_LINE;
      if (row === NOT_A_LINE) this.strayInstructions++;
      rows[index] = row === NOT_A_LINE ? UNMATCHED : row;
    }
  }
}
