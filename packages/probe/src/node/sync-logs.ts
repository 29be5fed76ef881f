import { createHash } from "node:crypto";
import { mapLimited } from "@diag/calls";
import { startsLog } from "../formats/log/frames.ts";
import { indexLog } from "../formats/log/log-file.ts";
import { inTheWay } from "../formats/run/own-files.ts";
import { LayoutBook } from "../model/layout-book.ts";
import type { Transfer } from "../model/results.ts";
import { LOGS_FOLDER, parseLogName, stepId } from "../model/run-layout.ts";
import { locate, type Store, type StoredFile } from "../model/store.ts";

const FILES_AT_ONCE = 4;
// A growing log is sent whole each time, so the larger it is, the longer it waits: 20 s when it is full.
const RESENT_BYTES_PER_MS = 100;

/** Copies a run's logs, and again when they have grown. */
export class LogSync {
  /** The steps that the copied logs hold, by `stepId`. */
  readonly steps = new Set<string>();
  readonly #from: Store;
  readonly #to: Store;
  readonly #book = new LayoutBook();
  readonly #settled = new Map<string, { bytes: number; dueAtMs: number; isOurs: boolean }>();

  constructor(from: Store, to: Store) {
    this.#from = from;
    this.#to = to;
  }

  async pass(result: Transfer): Promise<void> {
    const due = [...(await this.#from.sizes(LOGS_FOLDER))].filter(([name, { bytes }]) => {
      const last = this.#settled.get(name);
      return parseLogName(name) && (!last || (last.bytes !== bytes && last.dueAtMs <= performance.now()));
    });
    const isAnyNew = due.some(([name]) => !this.#settled.get(name)?.isOurs);
    const there = isAnyNew ? await this.#to.sizes(LOGS_FOLDER) : undefined;
    await mapLimited(due, FILES_AT_ONCE, async ([name, { bytes }]) => {
      const isOurs = await this.#copy(name, there?.get(name), result);
      this.#settled.set(name, { bytes, isOurs, dueAtMs: performance.now() + bytes / RESENT_BYTES_PER_MS });
    });
  }

  /** Gives whether the file at the destination is now known to be this log. */
  async #copy(name: string, listed: StoredFile | undefined, result: Transfer): Promise<boolean> {
    const [path, parsed] = [`${LOGS_FOLDER}/${name}`, parseLogName(name)];
    const bytes = await this.#from.read(path);
    const file = parsed && indexLog({ ...parsed, path, location: locate(this.#from, path) }, bytes, this.#book);
    for (const row of file?.rows ?? []) this.steps.add(stepId(row));

    const existing = this.#settled.get(name)?.isOurs ? undefined : (listed ?? (await this.#to.peek?.(path)));
    const isSame = existing?.md5 === createHash("md5").update(bytes).digest("hex");
    const theirs = existing && (isSame ? bytes : await this.#to.read(path));
    if (theirs && Buffer.compare(theirs.subarray(0, bytes.length), bytes) === 0) {
      result.skipped++;
      return theirs.length === bytes.length;
    }
    if (theirs && !startsLog(theirs)) {
      result.failed++;
      result.warnings.push({ code: "output_exists", message: `${inTheWay(this.#to, path)}.` });
      return false;
    }
    await this.#to.write(path, bytes);
    result.files++;
    return true;
  }
}
