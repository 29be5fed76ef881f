import { join } from "node:path";
import { CaptureLog } from "../../analyse/capture/capture-log.ts";
import type { WaitRules } from "../../analyse/waits/wait-rules.ts";
import { WaitTracker } from "../../analyse/waits/wait-tracker.ts";
import { MANIFEST_NAME } from "../../formats/viewer/manifest.ts";
import { NOTES_NAME, NOTES_SCHEMA } from "../../model/capture-notes.ts";
import { LineNumbers } from "../../model/line-numbers.ts";
import type { Batch } from "../../model/records.ts";
import type { Capture } from "../../model/run.ts";
import { EngineTables } from "../../model/storage/engine-tables.ts";
import type { Spool } from "../../model/storage/spool.ts";
import type { Wave } from "../../model/wave.ts";
import { judgeCapture } from "../../rules/judge-capture.ts";
import type { SourceFinder } from "../source-roots.ts";
import { type CountedCode, codeDocument, statsCsv } from "./code-files.ts";
import { JsonOutput, type Writable } from "./json-output.ts";
import { occupancyDocument } from "./occupancy-document.ts";
import { SidecarFiles } from "./sidecar-files.ts";
import { writeSourceSnapshots } from "./source-snapshots.ts";
import { WaveFiles } from "./wave-files.ts";
import { WaveStates } from "./wave-states.ts";

// The viewer goes by this number for the layout of the files.
const VIEWER_FORMAT = "3.1.0";

export interface WriterSettings {
  readonly compat: boolean;
  /** False leaves only `code.json`, for when just the CSV is wanted. */
  readonly writesJson: boolean;
  readonly waitRules: WaitRules;
  readonly findSource: SourceFinder;
  readonly counterNames: readonly string[];
}

/** Writes a viewer directory from batches. Waves go to disk as they come, and all else through a spool. */
export class ViewerWriter {
  readonly log: CaptureLog;
  readonly #dir: string;
  readonly #capture: Capture;
  readonly #settings: WriterSettings;
  readonly #json: JsonOutput;
  readonly #lines: LineNumbers;
  readonly #tables: EngineTables;
  readonly #waves: WaveFiles;
  readonly #sidecars: SidecarFiles;
  readonly #states: WaveStates;
  readonly #waitsByGfxip = new Map<number, WaitTracker>();

  constructor(dir: string, capture: Capture, settings: WriterSettings, spool: Spool) {
    this.#dir = dir;
    this.#capture = capture;
    this.#settings = settings;
    this.log = new CaptureLog(capture.code);
    this.#json = new JsonOutput(settings.compat ? "indented" : "compact");
    this.#lines = new LineNumbers(capture.code, settings.compat);
    this.#tables = new EngineTables(spool);
    this.#waves = new WaveFiles(dir, this.#json, this.#lines);
    this.#sidecars = new SidecarFiles(dir, this.#json, this.#tables, settings.compat);
    this.#states = new WaveStates(spool);
  }

  add(batch: Batch): void {
    const { compat, writesJson } = this.#settings;
    // AMD's Python writer makes files for each block of an engine, where we make them once for the engine.
    if (batch.kind === "engine" && compat) this.#sidecars.flush(this.log.se);
    this.log.add(batch);
    if (batch.kind === "engine") this.#tables.addEngine(batch.se);
    else if (batch.kind === "wave") this.#addWave(batch.wave);
    else if (batch.kind === "rows" && writesJson) this.#tables.append(this.log.se, batch.of, batch.table);
  }

  /** Writes the remaining files, and returns the text of the statistics CSV. */
  async finish(pace: () => Promise<void>): Promise<string> {
    const { log } = this;
    const { code, isSampled = false, decoder, target } = this.#capture;
    const { compat, writesJson, findSource } = this.#settings;
    const counted: CountedCode = { code, counters: log.counters, lines: this.#lines, keepsCounters: isSampled };
    if (writesJson) await this.#writeIndexes(pace);
    this.#write("code.json", codeDocument(counted));

    judgeCapture(log, isSampled);
    const saved = log.warnings.map((warning) => ({ ...warning }));
    for (const warning of writeSourceSnapshots(this.#capture, findSource, this.#dir, this.#json)) log.warn(warning);
    if (!compat) this.#write(NOTES_NAME, { schema: NOTES_SCHEMA, decoder, target, warnings: saved });
    return statsCsv(counted, compat);
  }

  #addWave(wave: Wave): void {
    const { compat, writesJson } = this.#settings;
    this.#lines.numberNewRows();
    if (!compat) this.#lines.numberUnmatched(wave);
    if (!writesJson) return;
    const isWritten = this.#waves.write(this.log.se, wave, compat ? undefined : this.#waitTracker());
    if (isWritten && !compat) this.#states.add(wave);
  }

  #waitTracker(): WaitTracker {
    const { code, gfxip } = this.log;
    const tracker = this.#waitsByGfxip.get(gfxip) ?? new WaitTracker(code, gfxip, this.#settings.waitRules);
    this.#waitsByGfxip.set(gfxip, tracker);
    return tracker;
  }

  async #writeIndexes(pace: () => Promise<void>): Promise<void> {
    const { code, gfxip, realtimeHertz } = this.log;
    for (const se of this.#tables.engines) {
      this.#sidecars.flush(se);
      this.#waves.addLaunches(se, this.#tables.get(se, "occupancy"));
      await pace();
    }
    this.#write(MANIFEST_NAME, {
      global_begin_time: 0,
      gfxv: gfxip > 9 ? "navi" : "vega",
      gfxip,
      version: VIEWER_FORMAT,
      counter_names: this.#settings.counterNames,
      wave_filenames: this.#waves.listing(),
      other_simd_filenames: this.#sidecars.otherSimd,
      shaderdata_filenames: this.#sidecars.shaderdata,
      ...Object.fromEntries(this.#capture.viewer?.samplingFlags ?? []),
    });
    this.#write("occupancy.json", occupancyDocument(this.#tables, code, VIEWER_FORMAT));
    this.#sidecars.writeRealtime(realtimeHertz);
    await this.#states.write(this.#dir, this.#json, pace);
  }

  #write(file: string, document: Writable): void {
    this.#json.writeFile(join(this.#dir, file), document);
  }
}
