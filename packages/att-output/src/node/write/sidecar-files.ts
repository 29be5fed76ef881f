import { join } from "node:path";
import { OTHER_SIMD_COLUMNS } from "../../formats/viewer/sidecar-files.ts";
import { COLUMNS } from "../../model/records.ts";
import type { EngineTables } from "../../model/storage/engine-tables.ts";
import type { SpooledTable } from "../../model/storage/spooled-table.ts";
import { type JsonOutput, Rows, type Writable } from "./json-output.ts";

type Listing = [file: string, begin: number, end: number];

/** Writes the counter, other-SIMD, shader-data and realtime files. */
export class SidecarFiles {
  readonly otherSimd = new Map<number, Listing[]>();
  readonly shaderdata = new Map<number, Listing[]>();
  readonly #dir: string;
  readonly #json: JsonOutput;
  readonly #tables: EngineTables;
  readonly #compat: boolean;

  constructor(dir: string, json: JsonOutput, tables: EngineTables, compat: boolean) {
    this.#dir = dir;
    this.#json = json;
    this.#tables = tables;
    this.#compat = compat;
  }

  /** Writes what the engine has gathered since the last call. A second counter file replaces the first. */
  flush(se: number): void {
    const perf = this.#tables.take(se, "perf");
    if (perf.length > 0) this.#write(`se${se}_perfcounter.json`, { data: new Rows(perf) });
    const otherSimd = this.#tables.take(se, "other_simd");
    if (otherSimd.length > 0) this.#writeOtherSimd(se, otherSimd);
    const shaderdata = this.#tables.take(se, "shaderdata");
    if (shaderdata.length > 0) this.#writeShaderdata(se, shaderdata);
  }

  writeRealtime(frequency: number): void {
    const samples = this.#tables.engines.map((se) => [se, this.#tables.get(se, "realtime")] as const);
    if (samples.every(([, rows]) => rows.length === 0)) return;
    this.#write("realtime.json", {
      metadata: { descriptor: "[gfx_clock, realtime_clock]", frequency },
      ...Object.fromEntries(samples.map(([se, rows]) => [`SE${se}`, new Rows(rows)])),
    });
  }

  #writeOtherSimd(se: number, records: SpooledTable): void {
    const { time, cycles, wgp, category } = COLUMNS.other_simd;
    const range = this.#rangeOf(records, cycles);
    const [first] = records;
    this.#write(list(this.otherSimd, se, `other_simd_se${se}`, range), {
      type: "OTHER_SIMD_INSTRUCTIONS",
      ...range,
      wgp: first?.exact(0, wgp),
      instructions_schema: OTHER_SIMD_COLUMNS,
      instructions_count: records.length,
      instructions: new Rows(records, [time, cycles, category]),
    });
  }

  #writeShaderdata(se: number, records: SpooledTable): void {
    const range = this.#rangeOf(records);
    this.#write(list(this.shaderdata, se, `shaderdata_${se}`, range), {
      type: "shaderdata",
      ...range,
      records_schema: ["time", "value", "cu", "simd", "wave_id", "flags"],
      records_count: records.length,
      records: new Rows(records),
    });
  }

  /** The viewer skips a file whose range misses its view. AMD's Python writer looks at the first and last record only. */
  #rangeOf(records: SpooledTable, cyclesColumn?: number): TimeRange {
    let [begin, end] = [Infinity, -Infinity];
    for (const table of records) {
      const endOf = (row: number): number => table.get(row, 0) + (cyclesColumn ? table.get(row, cyclesColumn) : 0);
      if (this.#compat) [begin, end] = [begin === Infinity ? table.get(0, 0) : begin, endOf(table.length - 1)];
      else {
        for (let row = 0; row < table.length; row++) {
          begin = Math.min(begin, table.get(row, 0));
          end = Math.max(end, endOf(row));
        }
      }
    }
    return { begin_time: begin, end_time: end };
  }

  #write(file: string, document: Writable): void {
    this.#json.writeFile(join(this.#dir, file), document);
  }
}

type TimeRange = { begin_time: number; end_time: number };

/** Names the engine's next file, and lists it. */
function list(listings: Map<number, Listing[]>, se: number, stem: string, range: TimeRange): string {
  const earlier = listings.get(se) ?? [];
  const file = `${stem}_${earlier.length}.json`;
  earlier.push([file, range.begin_time, range.end_time]);
  listings.set(se, earlier);
  return file;
}
