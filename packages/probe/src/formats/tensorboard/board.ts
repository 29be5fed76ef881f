import type { Source } from "@diag/io";
import { getOrSet } from "@diag/stats";
import { listSome } from "@diag/terminal";
import type { ImportedEntry, ImportedRecord, Warn } from "../../model/imported.ts";
import type { Importable, ImportFormat } from "../import-format.ts";
import { readEventFile, startsEvent } from "./event-file.ts";
import { parseEvent } from "./summaries.ts";

// Event files know no ranks, so trainers give each rank a folder: "rank_3", "rank3" or "fox-worker-3".
const RANK_FOLDER = /(^|[-_.]|(?<=\/))(?:(?:global|local)[-_]?)?(?:rank|worker|gpu)[-_=]?(\d{1,6})\//i;
const MAX_NAMED_TAGS = 5;
// Two events within a tick of the clock must still have an order.
const TICK_MS = 0.001;

/** What the event files of one folder share. TensorBoard calls it a run. */
interface Board {
  readonly path: string;
  readonly keyPrefix: string;
  readonly rank: number;
  readonly keys: Set<string>;
  latestMs: number;
}

export const TENSORBOARD: ImportFormat = {
  name: "a TensorBoard event file",
  recognise: ({ kind, name, bytes }) => kind === "file" && (name.includes("tfevents") || startsEvent(bytes)),
  findIn: ({ files, keyPrefix }, { warn }) =>
    eventFiles(
      files.filter(({ name }) => name.includes("tfevents")),
      keyPrefix,
      warn,
    ),
};

export function eventFiles(sources: readonly Source[], path: string, warn: Warn): Importable[] {
  const keyPrefix = path.replace(RANK_FOLDER, (_, joint) => (joint ? "/" : ""));
  const board = {
    path,
    keyPrefix,
    rank: Number(RANK_FOLDER.exec(path)?.[2] ?? 0),
    keys: new Set<string>(),
    latestMs: -Infinity,
  };
  return sources.map((source) => ({ path: source.path, read: () => readEvents(source, board, warn) }));
}

/** One record for each run of events that share a step. */
async function* readEvents(source: Source, board: Board, warn: Warn): AsyncGenerator<ImportedRecord> {
  const log = `${board.path}${source.name}`;
  // A tag's plug-in may be named only on its first event.
  const plugins = new Map<string, string>();
  const [skipped, repeated, lastSteps] = [new Set<string>(), new Set<string>(), new Map<string, number>()];
  const stepless = steplessKeys(source, board.keyPrefix);
  let open: (ImportedRecord & { entries: ImportedEntry[] }) | undefined;
  let [events, writtenAtMs] = [0, -Infinity];
  for (const payload of readEventFile(source, warn)) {
    events++;
    const event = parseEvent(payload, plugins, board.keyPrefix, skipped);
    if (!event)
      warn({ code: "damaged_event", message: `${source.path}: event ${events} is not valid, and was left out.` });
    if (!event || (event.entries.length === 0 && !event.purges)) continue;
    // A purge comes after all that the folder holds, whatever the clocks say.
    writtenAtMs = Math.max(
      event.writtenAtMs,
      (event.purges ? Math.max(board.latestMs, writtenAtMs) : writtenAtMs) + TICK_MS,
    );
    board.latestMs = Math.max(board.latestMs, writtenAtMs);
    const facts = { origin: `${log} ${events}`, log, phase: "train", rank: board.rank, writtenAtMs } as const;
    if (event.purges) {
      if (open) yield open;
      open = undefined;
      yield { ...facts, step: event.step, entries: [], resumes: [...board.keys] };
    }
    for (const entry of event.entries) {
      const { key } = entry.facts;
      const step = stepless.has(key) ? (lastSteps.get(key) ?? -1) + 1 : event.step;
      const isRepeated = entry.files.length === 0 && lastSteps.get(key) === step;
      if (isRepeated) repeated.add(key);
      lastSteps.set(key, step);
      board.keys.add(key);
      if (open && (open.step !== step || isRepeated)) {
        yield open;
        open = undefined;
      }
      open ??= { ...facts, step, entries: [] };
      open.entries.push(entry);
    }
  }
  if (open) yield open;
  const tell = (code: string, keys: ReadonlySet<string>, sentence: (names: string) => string): void => {
    if (keys.size > 0) warn({ code, message: `${source.path}: ${sentence(listSome([...keys], MAX_NAMED_TAGS))}.` });
  };
  tell("not_imported", skipped, (names) => `other plug-ins' data is not imported: ${names}`);
  tell(
    "repeated_step",
    repeated,
    (names) => `several values share one step under ${names}. All are kept, and charts show the last`,
  );
  tell("steps_numbered", stepless, (names) => `the values of ${names} have no step, and were numbered in order`);
}

/** The keys that were written several times, and never with a step. */
function steplessKeys(source: Source, keyPrefix: string): Set<string> {
  const atZero = new Map<string, { events: number; isPlain: boolean }>();
  const [plugins, stepped] = [new Map<string, string>(), new Set<string>()];
  for (const payload of readEventFile(source, () => undefined)) {
    const { step = 0, entries = [] } = parseEvent(payload, plugins, keyPrefix, new Set(), true) ?? {};
    for (const { facts, files } of entries) {
      if (step > 0) stepped.add(facts.key);
      else getOrSet(atZero, facts.key, () => ({ events: 0, isPlain: files.length === 0 })).events++;
    }
  }
  const found = [...atZero].filter(([key, { events }]) => events > 1 && !stepped.has(key));
  // Where numbers have steps, several pictures at step 0 are a batch.
  return new Set(found.some(([, { isPlain }]) => isPlain) ? found.map(([key]) => key) : []);
}
