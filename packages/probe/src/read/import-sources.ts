import { readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, resolve, sep } from "node:path";
import { fileError } from "@diag/calls";
import { statPath } from "@diag/io/node";
import type { ImportedRecord, Warn } from "../model/imported.ts";
import type { Counts } from "../model/record.ts";
import { readScepterStep, SCEPTER_FILE, scepterStep } from "./scepter.ts";
import { readTensorBoard } from "./tensorboard/summaries.ts";

const MAX_DEPTH = 6;

type Source = () => AsyncIterable<ImportedRecord>;

/** A reader for each event file and each SCEPTER step at or below `root`, the steps in ascending order. */
export async function findSources(root: string, warn: Warn): Promise<Source[]> {
  const totals = new Map<string, Counts>();
  const scepterSource = (folder: string, step: number): Source =>
    async function* () {
      yield* await readScepterStep(folder, step, totals, warn);
    };

  async function walk(folder: string, keyPrefix: string, depth: number): Promise<Source[]> {
    const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) =>
      Promise.reject(fileError(folder, error)),
    );
    const step = scepterStep(resolve(folder));
    if (step !== undefined && entries.some(({ name }) => name === SCEPTER_FILE))
      return [scepterSource(resolve(folder), step)];
    if (step !== undefined && basename(dirname(resolve(folder))).endsWith("_probe"))
      warn({ code: "not_imported", message: `${folder}: has no ${SCEPTER_FILE}, so it was left out.` });
    const sources: Source[] = [];
    const collator = new Intl.Collator("en", { numeric: true });
    for (const entry of entries
      .filter(({ name }) => !name.startsWith("."))
      .sort((a, b) => collator.compare(a.name, b.name))) {
      const path = join(folder, entry.name);
      // Each folder of event files is a run of its own, so its name keeps its tags apart. Links, such as "step-last", are not followed.
      if (entry.isDirectory() && depth < MAX_DEPTH)
        sources.push(...(await walk(path, `${keyPrefix}${entry.name}/`, depth + 1)));
      else if (!entry.isDirectory() && entry.name.includes("tfevents"))
        sources.push(() => readTensorBoard(path, keyPrefix, warn));
      else if (entry.isDirectory())
        warn({ code: "not_searched", message: `${path}: lies over ${MAX_DEPTH} folders deep, and was not searched.` });
      else if (entry.isSymbolicLink() && (await leadsToOtherFolder(path)))
        warn({ code: "not_searched", message: `${path}: is a link to a folder elsewhere, and was not searched.` });
    }
    return sources;
  }

  async function leadsToOtherFolder(link: string): Promise<boolean> {
    const isFolder = (await stat(link).catch(() => undefined))?.isDirectory() ?? false;
    return isFolder && !`${await realpath(link)}${sep}`.startsWith(`${await realpath(root)}${sep}`);
  }

  if ((await statPath(root)).isDirectory()) return walk(root, "", 0);
  return basename(root) === SCEPTER_FILE ? walk(dirname(root), "", 0) : [() => readTensorBoard(root, "", warn)];
}
