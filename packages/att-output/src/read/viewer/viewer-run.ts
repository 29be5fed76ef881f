import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { DiagError } from "@diag/errors";
import { readJson } from "@diag/files";
import type { Warning } from "@diag/results";
import { createPacer } from "@diag/tasks";
import { count } from "@diag/terminal";
import { JsonScanner } from "../../json/scanner.ts";
import { NOTES_NAME, notesSchema } from "../../model/capture-notes.ts";
import { CodeIndex, NO_CODE } from "../../model/code-index.ts";
import { type Sink, warningBatch } from "../../model/records.ts";
import type { Capture, ReadOptions, Run } from "../../model/run.ts";
import type { Wave } from "../../model/wave.ts";
import { readCodeDocument } from "../code-document.ts";
import { asDamage } from "../damage.ts";
import { WholeFileReader } from "../file-bytes.ts";
import { type Manifest, readManifest } from "./manifest.ts";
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
  const manifest = await readManifest(dir);
  const codePath = codeIndexPath ?? join(dir, "code.json");
  const hasCode = codeIndexPath !== undefined || existsSync(codePath);
  if (!hasCode && manifest.waves.size === 0 && !existsSync(join(dir, "occupancy.json"))) {
    throw new DiagError("wrong_format", `${dir}: the viewer directory has no waves, no occupancy and no code`);
  }
  const code = new CodeIndex(hasCode ? readCodeDocument(codePath) : NO_CODE);
  const notes = await readNotes(join(dir, NOTES_NAME));
  if (!hasCode) notes.warnings.push({ code: "no_code", message: `${codePath} is missing.` });
  const { counterNames, samplingFlags, version } = manifest;
  const isSampled = samplingFlags.get("pc_sampling") === true && manifest.waves.size === 0;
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
    return { ...notes, isOurs: true, warnings: notes.warnings.map((w) => ({ ...w, code: renamed(w.code) })) };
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
    const { gfxip, waves, otherSimdFiles, shaderdataFiles } = this.#manifest;
    const realtime = this.#optional("realtime.json", parseRealtime);
    // The occupancy keeps its bytes while other files are read.
    const occupancy = this.#optional(
      "occupancy.json",
      (bytes, path) => new OccupancyFile(bytes, path, this.#code),
      new WholeFileReader(),
    );
    if (gfxip !== undefined) sink({ kind: "gfxip", gfxip });
    if (realtime) sink({ kind: "frequency", hertz: realtime.hertz });

    const listed = [waves, otherSimdFiles, shaderdataFiles, realtime?.samples].flatMap((map) => [
      ...(map?.keys() ?? []),
    ]);
    const readWaves = this.#waveReader(options);
    for (const se of new Set([...(occupancy?.engines ?? []), ...listed])) {
      sink({ kind: "engine", se });
      this.#tolerate("The rest of its rows were left out", () => occupancy?.read(se, sink));
      const samples = realtime?.samples.get(se);
      if (samples) sink({ kind: "rows", of: "realtime", table: samples });
      if (options.skipWaves) continue;
      this.#readSidecars(se);
      await readWaves(se);
    }
  }

  #waveReader({ signal, onProgress, onSimdEnd }: ReadOptions): (se: number) => Promise<void> {
    const parser = new WaveFileParser(this.#code);
    const pace = createPacer(signal);
    const total = [...this.#manifest.waves.values()].reduce((sum, listings) => sum + listings.length, 0);
    let done = 0;
    return async (se) => {
      const listings = this.#manifest.waves.get(se) ?? [];
      for (const [index, listing] of listings.entries()) {
        const path = join(this.#dir, listing.file);
        const parse = (): Wave => parser.parse(this.#files.read(path), path, listing);
        const wave = this.#tolerate("This wave was left out", parse);
        if (wave) this.#sink({ kind: "wave", wave });
        if (wave && parser.strayInstructions > 0 && this.#code.rows.length > 0) {
          const amount = count(parser.strayInstructions, "instruction");
          this.#sink(warningBatch("unknown_lines", `${path}: code.json lacks the lines of ${amount}.`));
        }
        onProgress?.({ label: "Reading waves", done: ++done, total });
        if (listing.simd !== listings[index + 1]?.simd) await onSimdEnd?.();
        await pace();
      }
    };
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

  #optional<T>(file: string, parse: (bytes: Buffer, path: string) => T, files = this.#files): T | undefined {
    const path = join(this.#dir, file);
    return existsSync(path) ? this.#tolerate("It was left out", () => parse(files.read(path), path)) : undefined;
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
