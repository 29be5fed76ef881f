import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { DiagError, fileError } from "@diag/calls";
import { jsonOf } from "@diag/io";
import { claimFile, diskSource, type FileKind, removeOwnFiles, writeWhole } from "@diag/io/node";
import * as z from "zod";
import { MAX_RESULTS_BYTES } from "../../formats/read-results.ts";
import { readSavedRun, savedRun } from "../../formats/saved-run.ts";
import { JOURNAL_ENDING, type RunEvent, type SavedRun } from "../../model/saved-run.ts";
import { beside } from "../saved-results.ts";

const SAMPLES_FILE: FileKind = { name: "a file of samples", start: /"diag\.bench\.samples"/, ending: /\.json$/i };
const JOURNAL_FILE: FileKind = { name: "a journal", start: /^[0-9a-f-]{36}\r?\n/ };

/** Collects the events of a run. With a file, each is on disk before the next command starts. */
export class Recorder {
  readonly run: SavedRun;
  readonly #path: string | undefined;

  private constructor(run: SavedRun, path: string | undefined) {
    this.run = run;
    this.#path = path;
  }

  /** Starts `fresh`, or with `resume` continues the run in `path`, which must have one of `fingerprints`. */
  static async open(
    fresh: SavedRun,
    path: string | undefined,
    resume: boolean,
    fingerprints: readonly string[],
  ): Promise<Recorder> {
    if (path === undefined) return new Recorder(fresh, path);
    const earlier = readEarlierRun(path, resume);
    if (resume && earlier && !fingerprints.includes(earlier.fingerprint)) {
      throw new DiagError(
        "different_run",
        `${path}: was saved with other commands or options, so it cannot be resumed`,
      );
    }
    if (!resume && earlier?.complete === false && earlier.events.length > 0) {
      throw new DiagError("output_exists", `${path}: holds an unfinished run. Continue it with --resume, or delete it`);
    }
    if (!earlier) await claimFile(path, SAMPLES_FILE);
    await claimFile(journalPath(path), JOURNAL_FILE);
    const recorder = new Recorder(resume && earlier ? earlier : fresh, path);
    await recorder.save(false);
    await writeWhole(journalPath(path), `${recorder.run.id}\n`);
    return recorder;
  }

  record(event: RunEvent): void {
    this.run.events.push(event);
    if (this.#path === undefined) return;
    try {
      appendFileSync(journalPath(this.#path), `${JSON.stringify(event)}\n`);
    } catch (error) {
      throw fileError(journalPath(this.#path), error);
    }
  }

  /** Writes all events into the file itself. The new id disowns the journal, should a kill leave it behind. */
  async save(complete: boolean): Promise<void> {
    Object.assign(this.run, { id: randomUUID(), complete });
    if (this.#path === undefined) return;
    await writeWhole(this.#path, `${JSON.stringify(this.run)}\n`);
    removeOwnFiles(dirname(this.#path), [basename(journalPath(this.#path))]);
  }
}

function journalPath(savePath: string): string {
  return savePath + JOURNAL_ENDING;
}

function readEarlierRun(path: string, resume: boolean): SavedRun | undefined {
  if (!existsSync(path)) return undefined;
  const source = diskSource(path);
  let json: unknown;
  try {
    json = jsonOf(source, resume ? z.unknown() : savedRun.outline.loose(), MAX_RESULTS_BYTES);
  } catch (error) {
    if (resume) throw error;
    return undefined;
  }
  return readSavedRun(json, path, beside(source, JOURNAL_ENDING));
}
