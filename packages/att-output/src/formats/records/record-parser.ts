import { DiagError, validate, warningSchema } from "@diag/calls";
import * as z from "zod";
import { outlivesConversion } from "../../model/capture-notes.ts";
import type { CodeIndex } from "../../model/code-index.ts";
import { BATCH_ROWS, createTable, isTableKind, type Sink, type TableKind, warningBatch } from "../../model/records.ts";
import { Table } from "../../model/table.ts";
import { Wave } from "../../model/wave.ts";
import { JsonScanner } from "../json/scanner.ts";
import { copyInstructions, copyTimeline, INSTRUCTION, launchShape, placeSchema, timeSchema } from "../wave-rows.ts";

export const RECORD_STREAM_VERSION = 1;

const waveSchema = z.object({
  cu: placeSchema,
  simd: placeSchema,
  wave_id: placeSchema,
  begin_time: timeSchema,
  end_time: timeSchema,
  ...launchShape,
});
const engineSchema = z.object({ se: placeSchema });
const valueSchema = z.object({ value: z.int().min(0) });
const infoSchema = z.object({ values: z.array(z.int()) });
const versionSchema = z.object({
  value: z.literal(RECORD_STREAM_VERSION, { error: "this version of the record stream needs a newer diag" }),
});

/** The info codes of AMD's decoder. */
const INFO_WARNINGS: Readonly<Record<number, readonly [code: string, text: string]>> = {
  1: ["data_lost", "the hardware dropped part of the trace. Raise --att-buffer-size, or trace less"],
  2: ["stitch_incomplete", "the decoder could not match every instruction to the code"],
  3: ["truncated", "the trace ends inside a wave. Raise --att-buffer-size"],
  4: ["marker_incomplete", "a marker's records are incomplete"],
};

/** Turns the lines of a record stream into batches. Each line is one JSON object whose `t` names its type. */
export class RecordParser {
  readonly #code: CodeIndex;
  readonly #sink: Sink;
  readonly #skipWaves: boolean;
  readonly #wave = new Wave();
  readonly #instructions = new Table(6);
  readonly #timeline = new Table(2);
  #se: number | undefined;

  constructor(code: CodeIndex, sink: Sink, skipWaves = false) {
    this.#code = code;
    this.#sink = sink;
    this.#skipWaves = skipWaves;
  }

  get hasEngine(): boolean {
    return this.#se !== undefined;
  }

  parse(line: Uint8Array, subject: string): void {
    const scanner = new JsonScanner(line, subject);
    if (scanner.atEnd()) return;
    const type = peekType(scanner, subject);
    if (this.#se === undefined && (type === "wave" || isTableKind(type))) {
      throw new DiagError("wrong_format", `${subject}: a "${type}" record comes before the first "se" record`);
    }
    if (type === "wave") {
      if (!this.#skipWaves) this.#parseWave(scanner, subject);
    } else if (isTableKind(type)) this.#parseRows(scanner, type, subject);
    else this.#takeScalars(type, readFields(scanner, {}), subject);
  }

  #takeScalars(type: string, fields: unknown, subject: string): void {
    if (type === "se") {
      this.#se = validate(engineSchema, fields, subject).se;
      this.#sink({ kind: "engine", se: this.#se });
    } else if (type === "gfxip") this.#sink({ kind: "gfxip", gfxip: validate(valueSchema, fields, subject).value });
    else if (type === "rt_frequency") {
      this.#sink({ kind: "frequency", hertz: validate(valueSchema, fields, subject).value });
    } else if (type === "warning") {
      const warning = validate(warningSchema, fields, subject);
      if (outlivesConversion(warning)) this.#sink({ kind: "warning", warning });
    } else if (type === "version") validate(versionSchema, fields, subject, "unsupported");
    else if (type === "info") {
      for (const info of new Set(validate(infoSchema, fields, subject).values)) {
        const [code, text] = INFO_WARNINGS[info] ?? ["decoder_info", `the decoder reported info code ${info}`];
        this.#sink(warningBatch(code, `Shader engine ${this.#se}: ${text}.`));
      }
    } else this.#sink(warningBatch("unknown_record", `Records of the unknown type "${type}" were left out.`));
  }

  #parseRows(scanner: JsonScanner, of: TableKind, subject: string): void {
    const take = (table: Table): void => this.#sink({ kind: "rows", of, table });
    let hasRows = false;
    readFields(scanner, {
      rows: () => {
        take(scanner.rows(createTable(of), { batch: { rows: BATCH_ROWS, take } }));
        hasRows = true;
      },
    });
    if (!hasRows) throw new DiagError("wrong_format", `${subject}: the "${of}" record has no "rows"`);
  }

  #parseWave(scanner: JsonScanner, subject: string): void {
    const wave = this.#wave;
    const instructions = this.#instructions.reset();
    const timeline = this.#timeline.reset();
    const fields = readFields(scanner, {
      instructions: () => scanner.rows(instructions),
      timeline: () => scanner.rows(timeline),
    });
    const { cu, simd, wave_id, begin_time, end_time, ...launch } = validate(waveSchema, fields, subject);
    wave.header = {
      cu,
      simd,
      slot: wave_id,
      begin: begin_time,
      end: end_time,
      contexts: launch.contexts ?? 0,
      dispatcher: launch.dispatcher,
      workgroupId: launch.workgroup_id,
      clusterId: launch.cluster_id,
    };
    copyInstructions(instructions, wave, subject);
    copyTimeline(timeline, wave, subject);
    for (let index = 0; index < wave.length; index++) {
      const codeObjectId = instructions.exact(index, INSTRUCTION.place);
      wave.row[index] = this.#code.rowFor(codeObjectId, instructions.exact(index, INSTRUCTION.place + 1));
    }
    this.#sink({ kind: "wave", wave });
  }
}

function peekType(scanner: JsonScanner, subject: string): string {
  const start = scanner.position;
  let type: unknown;
  scanner.object((key) => {
    if (key === "t") type = scanner.value();
    else scanner.skip();
    return key !== "t";
  });
  scanner.position = start;
  if (typeof type !== "string") throw new DiagError("wrong_format", `${subject}: not a record, as it has no type "t"`);
  return type;
}

function readFields(scanner: JsonScanner, bulk: Readonly<Record<string, () => unknown>>): Record<string, unknown> {
  const fields = scanner.fields(bulk);
  scanner.expectEnd();
  return fields;
}
