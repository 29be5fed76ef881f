// While a run goes on, its file holds all but the newest events, and those are appended to FILE.journal:
// a first line with the file's id, then one event a line.
import { existsSync } from "node:fs";
import { DiagError, validate } from "@diag/calls";
import { parseJson, readText } from "@diag/io/node";
import * as z from "zod";
import {
  journalPath,
  type RunEvent,
  runEventSchema,
  SAVED_RUN,
  type SavedRun,
  savedRunSchema,
} from "../model/saved-run.ts";

const headSchema = z.object({ schema: z.object({ name: z.literal(SAVED_RUN.name), version: z.number() }) });

export function isSavedRun(json: unknown): boolean {
  return headSchema.safeParse(json).success;
}

/** A saved run, with the events that its journal adds. */
export async function readSavedRun(json: unknown, path: string): Promise<SavedRun> {
  const { version } = validate(headSchema, json, path).schema;
  if (version > SAVED_RUN.version) {
    throw new DiagError("unsupported", `${path}: has format version ${version}, which needs a newer diag`);
  }
  const run = validate(savedRunSchema, json, path);
  const events = run.events.concat(await readJournal(run, journalPath(path)));
  const [benchmarks, candidates] = [new Set(run.benchmarks), new Set(run.candidates.map(({ name }) => name))];
  const stray = events.findIndex(
    (event) => !benchmarks.has(event.benchmark) || (event.type !== "stop" && !candidates.has(event.candidate)),
  );
  if (stray >= 0)
    throw new DiagError(
      "wrong_format",
      `${path}: event ${stray} is of a benchmark or a candidate that the file does not list`,
    );
  return { ...run, events };
}

async function readJournal(run: SavedRun, journal: string): Promise<RunEvent[]> {
  if (run.complete || !existsSync(journal)) return [];
  // What follows the last line break was cut short by a kill.
  const [id, ...lines] = (await readText(journal)).split(/\r?\n/).slice(0, -1);
  return id === run.id ? lines.map((line) => validate(runEventSchema, parseJson(line, journal), journal)) : [];
}
