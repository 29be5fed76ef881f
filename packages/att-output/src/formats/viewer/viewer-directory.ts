// The files that ROCprof Compute Viewer opens, as rocprofv3, AMD's Python writer or this library wrote them.
// Source: https://github.com/ROCm/rocm-systems/tree/1b9c4736d7eb9d02d3fb1bbd3096b6f6c65c9810/projects/rocprofiler-sdk/source/lib/att-tool
import type { Warning } from "@diag/calls";
import { createPacer, DiagError, isDiagError } from "@diag/calls";
import { bytesOf, type Folder, fileAt, joinPath, jsonOf, type Source, WholeReader } from "@diag/io";
import { count } from "@diag/terminal";
import { NOTES_NAME, notesSchema, outlivesConversion } from "../../model/capture-notes.ts";
import { CodeIndex, NO_CODE } from "../../model/code-index.ts";
import { type Sink, warningBatch } from "../../model/records.ts";
import type { Capture, ReadOptions, Run } from "../../model/run.ts";
import type { Wave } from "../../model/wave.ts";
import { readCodeDocument } from "../code/code-document.ts";
import { asDamage } from "../damage.ts";
import { MAX_JSON_BYTES } from "../json/limits.ts";
import { JsonScanner } from "../json/scanner.ts";
import type { RunFormat } from "../reading.ts";
import { MANIFEST_NAME, type Manifest, readManifest, type SlotListing } from "./manifest.ts";
import { OccupancyFile } from "./occupancy-file.ts";
import { parseRealtime, readOtherSimd, readRowsFile } from "./sidecar-files.ts";
import { checkIndexFiles } from "./viewer-rules.ts";
import { WaveFileParser } from "./wave-file.ts";

/** rocprofv3 gives its directories the number of the GPU. */
export const ROCPROF_DIR_NAME = /^ui_output_agent_(\d+)_dispatch_\d+$/;
const WAVE_FILE_NAME = /^se\d+_sm\d+_sl\d+_wv\d+\.json$/;

export const VIEWER_DIRECTORY: RunFormat = {
  name: `a viewer directory (${MANIFEST_NAME})`,
  recognise: ({ name }) => name === MANIFEST_NAME,
  bulkNames: WAVE_FILE_NAME,
  runsOf(file, { host, codeIndex }) {
    const dir = host.folderOf?.(file);
    if (dir) return [viewerRun(dir, codeIndex)];
    throw new DiagError("wrong_format", `${file.path}: only lists a viewer directory. Give the whole folder`);
  },
  runsIn({ folder, names, hasFolders }, { codeIndex }) {
    const hasItsName = ROCPROF_DIR_NAME.test(folder.name) && !hasFolders;
    const hasItsFiles = names.some((name) => name === MANIFEST_NAME || WAVE_FILE_NAME.test(name));
    return hasItsName || hasItsFiles ? [viewerRun(folder, codeIndex)] : [];
  },
};

function viewerRun(dir: Folder, codeIndex: Source | undefined): Run {
  const { name, path } = dir;
  const [, origin = "", dispatch = 1] = /^(?:ui_output_)?(.*?)(?:_dispatch_)?(\d{1,15})?$/s.exec(name) ?? [];
  return {
    name,
    kind: "viewer",
    path,
    folder: dir,
    isOriginal: ROCPROF_DIR_NAME.test(name),
    dispatch: Number(dispatch),
    origin,
    open: async () => open(dir, codeIndex),
    validate: () => checkIndexFiles(dir),
  };
}

function open(dir: Folder, codeIndex: Source | undefined): Capture {
  const manifest = readManifest(dir);
  const codeFile = codeIndex ?? (dir.get("code.json") && fileAt(dir, "code.json"));
  if (!codeFile && manifest.slots.length === 0 && !dir.get("occupancy.json")) {
    throw new DiagError("wrong_format", `${dir.path}: the viewer directory has no waves, no occupancy and no code`);
  }
  const code = new CodeIndex(codeFile ? readCodeDocument(codeFile) : NO_CODE);
  const notes = readNotes(dir);
  if (!codeFile) notes.warnings.push({ code: "no_code", message: `${joinPath(dir.path, "code.json")} is missing.` });
  if (manifest.slots.length > 0 && !dir.get("occupancy.json")) {
    const message = `${joinPath(dir.path, "occupancy.json")} is missing, so nothing shows whether all waves ended.`;
    notes.warnings.push({ code: "no_occupancy", message });
  }
  const { counterNames, samplingFlags, version } = manifest;
  const isSampled = samplingFlags.get("pc_sampling") === true && manifest.slots.length === 0;
  return {
    code,
    decoder: notes.isOurs ? notes.decoder : version && `the one behind viewer format ${version}`,
    target: notes.target,
    isSampled,
    viewer: { dir, counterNames, samplingFlags },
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

function readNotes(dir: Folder): Notes {
  if (!dir.get(NOTES_NAME)) return { isOurs: false, warnings: [] };
  try {
    const notes = jsonOf(fileAt(dir, NOTES_NAME), notesSchema);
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
  readonly #dir: Folder;
  readonly #manifest: Manifest;
  readonly #code: CodeIndex;
  readonly #sink: Sink;
  readonly #files = new WholeReader();

  constructor(dir: Folder, manifest: Manifest, code: CodeIndex, sink: Sink) {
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
          this.#readWave(file, slot, parser);
          onProgress?.({ label: "Reading waves", done: ++done, total });
          await pace();
        }
        if (slot.simd !== ofEngine[index + 1]?.simd) await onSimdEnd?.();
      }
    };
  }

  #readWave(name: string, slot: SlotListing, parser: WaveFileParser): void {
    const wave = this.#tolerate("This wave was left out", () => {
      const parse = (file: Source): Wave => parser.parse(this.#files.read(file, MAX_JSON_BYTES), file.path, slot);
      try {
        // Looking a short wave up costs a twentieth of its whole analysis.
        if (this.#dir.unchecked) return parse(this.#dir.unchecked(name));
      } catch (error) {
        if (!isDiagError(error) || error.code !== "not_found") throw error;
      }
      return parse(fileAt(this.#dir, name));
    });
    if (!wave) return;
    this.#sink({ kind: "wave", wave });
    if (parser.strayInstructions === 0 || this.#code.rows.length === 0) return;
    const amount = count(parser.strayInstructions, "instruction");
    this.#sink(
      warningBatch("unknown_lines", `${joinPath(this.#dir.path, name)}: code.json lacks the lines of ${amount}.`),
    );
  }

  #readSidecars(se: number): void {
    const sink = this.#sink;
    const read = (name: string, parse: (scanner: JsonScanner, path: string) => void): void =>
      this.#tolerate("Its records were left out", () => {
        const file = fileAt(this.#dir, name);
        parse(new JsonScanner(this.#files.read(file, MAX_JSON_BYTES), file.path), file.path);
      });
    const perfFile = `se${se}_perfcounter.json`;
    if (this.#dir.get(perfFile)) read(perfFile, (scanner) => readRowsFile(scanner, "data", "perf", sink));
    for (const file of this.#manifest.otherSimdFiles.get(se) ?? []) {
      read(file, (scanner, path) => readOtherSimd(scanner, path, sink));
    }
    for (const file of this.#manifest.shaderdataFiles.get(se) ?? []) {
      read(file, (scanner) => readRowsFile(scanner, "records", "shaderdata", sink));
    }
  }

  #optional<T>(name: string, parse: (bytes: Uint8Array, path: string) => T): T | undefined {
    if (!this.#dir.get(name)) return undefined;
    return this.#tolerate("It was left out", () => {
      const file = fileAt(this.#dir, name);
      return parse(bytesOf(file, MAX_JSON_BYTES), file.path);
    });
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
