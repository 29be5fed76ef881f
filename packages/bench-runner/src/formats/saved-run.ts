// What `--save` writes; model/saved-run.ts has the schema.
// While a run goes on, its file holds all but the newest events, and those are appended to FILE.journal:
// a first line with the file's id, then one event a line.
import { DiagError, validate } from "@diag/calls";
import { parseJson, type Source, textOf } from "@diag/io";
import * as z from "zod";
import { experimentOf } from "../model/experiment.ts";
import {
  JOURNAL_ENDING,
  type RunEvent,
  runEventSchema,
  SAVED_RUN,
  type SavedRun,
  savedRunSchema,
} from "../model/saved-run.ts";
import type { ResultsFormat } from "./format.ts";

const headSchema = z.object({ schema: z.object({ name: z.literal(SAVED_RUN.name), version: z.number() }) });

export const savedRun = {
  name: "a run saved by diag bench",
  recognise: ({ text }) => /^\s*\{.*"name"\s*:\s*"diag\.bench\.samples"/s.test(text),
  outline: headSchema,
  read: (file) => experimentOf(readSavedRun(file.json(), file.path, file.beside(JOURNAL_ENDING))),
} satisfies ResultsFormat;

/** A saved run, with the events that its journal adds. */
export function readSavedRun(json: unknown, path: string, journal: Source | undefined): SavedRun {
  const { version } = validate(headSchema, json, path).schema;
  if (version > SAVED_RUN.version) {
    throw new DiagError("unsupported", `${path}: has format version ${version}, which needs a newer diag`);
  }
  const run = validate(savedRunSchema, json, path);
  const events = run.events.concat(journal && !run.complete ? readJournal(run, journal) : []);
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

function readJournal(run: SavedRun, journal: Source): RunEvent[] {
  // What follows the last line break was cut short by a kill.
  const [id, ...lines] = textOf(journal).split(/\r?\n/).slice(0, -1);
  return id === run.id
    ? lines.map((line) => validate(runEventSchema, parseJson(line, journal.path), journal.path))
    : [];
}
