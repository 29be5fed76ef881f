import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Warning } from "@diag/calls";
import { createPacer, DiagError } from "@diag/calls";
import { readJson } from "@diag/io/node";
import { count } from "@diag/terminal";
import { JsonScanner } from "../../json/scanner.ts";
import { NOTES_NAME, notesSchema, outlivesConversion } from "../../model/capture-notes.ts";
import { CodeIndex, NO_CODE } from "../../model/code-index.ts";
import { type Sink, warningBatch } from "../../model/records.ts";
import type { Capture, ReadOptions, Run } from "../../model/run.ts";
import { readCodeDocument } from "../code-document.ts";
import { asDamage } from "../damage.ts";
import { WholeFileReader } from "../file-bytes.ts";
import { type Manifest, readManifest, type SlotListing } from "./manifest.ts";
import { OccupancyFile } from "./occupancy-file.ts";
import { parseRealtime, readOtherSimd, readRowsFile } from "./sidecar-files.ts";
import { WaveFileParser } from "./wave-file.ts";

/** A directory that rocprofv3, AMD's Python writer or this library wrote. */
export function viewerRun(dir: string, codeIndexPath: string | undefined): Run {
  const name = basename(resolve(dir));
  const [, origin = "", dispatch = 1] = /^(?:ui_output_)?(.*?)(?:_dispatch_)?(\d{1,15})?$/s.exec(name) ?? [];
  return { name, kind: "viewer", path: dir, dispatch: Number(dispatch), origin, open: () => open(dir, codeIndexPath) };
}

async function open(dir: string, codeIndexPath: string | undefined): Promise<Capture> {
  const manifest = readManifest(dir);
  const codePath = codeIndexPath ?? join(dir, "code.json");
  const hasCode = codeIndexPath !== undefined || existsSync(codePath);
  if (!hasCode && manifest.slots.length === 0 && !existsSync(join(dir, "occupancy.json"))) {
    throw new DiagError("wrong_format", `${dir}: the viewer directory has no waves, no occupancy and no code`);
  }
  const code = new CodeIndex(hasCode ? readCodeDocument(codePath) : NO_CODE);
  const notes = await readNotes(join(dir, NOTES_NAME));
  if (!hasCode) notes.warnings.push({ code: "no_code", message: `${codePath} is missing.` });
  if (manifest.slots.length > 0 && !existsSync(join(dir, "occupancy.json"))) {
    const message = `${join(dir, "occupancy.json")} is missing, so nothing shows whether all waves ended.`;
    notes.warnings.push({ code: "no_occupancy", message });
  }
  const { counterNames, samplingFlags, version } = manifest;
  const isSampled = samplingFlags.get("pc_sampling") === true && manifest.slots.length === 0;
  return {
    code,
    decoder: notes.isOurs ? notes.decoder : version && `the one behind viewer format ${version}`,
    target: notes.target,
    viewer: { dir, counterNames, samplingFlags, isSampled },
    read(sink, options) {
      for (const warning of notes.warnings) sink({ kind: "warning", warning });
      return new DirectoryReader(dir, manifest, code, sink).read(options);
    },
  };
}

interface Notes {
  isOurs: boolean;
  decoder?: string | undefined;
  target?: string | undefined;
  warnings: Warning[];
}

async function readNotes(path: string): Promise<Notes> {
  if (!existsSync(path)) return { isOurs: false, warnings: [] };
  try {
    const notes = await readJson(path, notesSchema);
    // A file that was damaged in the directory's source is no fault of this directory.
    const renamed = (code: string): string => (code === "damaged_file" ? "data_lost" : code);
    return {
      ...notes,
      isOurs: true,
      warnings: notes.warnings.filter(outlivesConversion).map((w) => ({ ...w, code: renamed(w.code) })),
    };
  } catch (error) {
    return { isOurs: true, warnings: [asDamage(error, "It was left out")] };
  }
}

class DirectoryReader {
  readonly #dir: string;
  readonly #manifest: Manifest;
  readonly #code: CodeIndex;
  readonly #sink: Sink;
  readonly #files = new WholeFileReader();

  constructor(dir: string, manifest: Manifest, code: CodeIndex, sink: Sink) {
    this.#dir = dir;
    this.#manifest = manifest;
    this.#code = code;
    this.#sink = sink;
  }

  async read(options: ReadOptions): Promise<void> {
    const sink = this.#sink;
    const { gfxip, slots, otherSimdFiles, shaderdataFiles } = this.#manifest;
    if (gfxip !== undefined) sink({ kind: "gfxip", gfxip });
    const engines = await this.#readOccupancy(createPacer(options.signal));
    const realtime = this.#optional("realtime.json", parseRealtime);
    if (realtime?.hertz) sink({ kind: "frequency", hertz: realtime.hertz });

    const listed = [otherSimdFiles, shaderdataFiles, realtime?.samples].flatMap((map) => [...(map?.keys() ?? [])]);
    const readWaves = this.#waveReader(options);
    for (const se of new Set([...engines, ...slots.map(({ se }) => se), ...listed])) {
      sink({ kind: "engine", se });
      const samples = realtime?.samples.get(se);
      if (samples) sink({ kind: "rows", of: "realtime", table: samples });
      if (options.skipWaves) continue;
      this.#readSidecars(se);
      await readWaves(se);
    }
  }

  /** Returns the engines that it lists. It is the largest file, so it is done with before the waves are read. */
  async #readOccupancy(pace: () => Promise<void>): Promise<number[]> {
    const occupancy = this.#optional("occupancy.json", (bytes, path) => new OccupancyFile(bytes, path, this.#code));
    for (const se of occupancy?.engines ?? []) {
      this.#sink({ kind: "engine", se });
      this.#tolerate("The rest of its rows were left out", () => occupancy?.read(se, this.#sink));
      await pace();
    }
    return occupancy?.engines ?? [];
  }

  #waveReader({ signal, onProgress, onSimdEnd }: ReadOptions): (se: number) => Promise<void> {
    const parser = new WaveFileParser(this.#code);
    const pace = createPacer(signal);
    const { slots } = this.#manifest;
    const total = slots.reduce((sum, { waves }) => sum + waves, 0);
    let done = 0;
    return async (se) => {
      const ofEngine = slots.filter((slot) => slot.se === se);
      for (const [index, slot] of ofEngine.entries()) {
        for (const file of slot.files()) {
          this.#readWave(join(this.#dir, file), slot, parser);
          onProgress?.({ label: "Reading waves", done: ++done, total });
          await pace();
        }
        if (slot.simd !== ofEngine[index + 1]?.simd) await onSimdEnd?.();
      }
    };
  }

  #readWave(path: string, slot: SlotListing, parser: WaveFileParser): void {
    const wave = this.#tolerate("This wave was left out", () => parser.parse(this.#files.read(path), path, slot));
    if (!wave) return;
    this.#sink({ kind: "wave", wave });
    if (parser.strayInstructions === 0 || this.#code.rows.length === 0) return;
    const amount = count(parser.strayInstructions, "instruction");
    this.#sink(warningBatch("unknown_lines", `${path}: code.json lacks the lines of ${amount}.`));
  }

  #readSidecars(se: number): void {
    const sink = this.#sink;
    const read = (file: string, parse: (scanner: JsonScanner, path: string) => void): void => {
      const path = join(this.#dir, file);
      this.#tolerate("Its records were left out", () => parse(new JsonScanner(this.#files.read(path), path), path));
    };
    const perfFile = `se${se}_perfcounter.json`;
    if (existsSync(join(this.#dir, perfFile))) read(perfFile, (scanner) => readRowsFile(scanner, "data", "perf", sink));
    for (const file of this.#manifest.otherSimdFiles.get(se) ?? []) {
      read(file, (scanner, path) => readOtherSimd(scanner, path, sink));
    }
    for (const file of this.#manifest.shaderdataFiles.get(se) ?? []) {
      read(file, (scanner) => readRowsFile(scanner, "records", "shaderdata", sink));
    }
  }

  #optional<T>(file: string, parse: (bytes: Buffer, path: string) => T): T | undefined {
    const path = join(this.#dir, file);
    return existsSync(path)
      ? this.#tolerate("It was left out", () => parse(new WholeFileReader().read(path), path))
      : undefined;
  }

  /** One damaged file must not cost the others. */
  #tolerate<T>(consequence: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.#sink({ kind: "warning", warning: asDamage(error, consequence) });
      return undefined;
    }
  }
}
