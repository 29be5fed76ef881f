import { DiagError, isDiagError, validate } from "@diag/calls";
import { decodeText, type Folder, type Format, type Input, parseJson, walk } from "@diag/io";
import { getOrSet } from "@diag/stats";
import { listSome } from "@diag/terminal";
import * as z from "zod";
import { PHASES } from "../../model/record.ts";
import { RUN_FILE, RUN_FORMAT, type StepLocation, stepOfFolder } from "../../model/run-layout.ts";
import { locate, type ReadableStore, type Store } from "../../model/store.ts";
import { sourceStore } from "./source-store.ts";

const runFileSchema = z.object({ schema: z.object({ name: z.literal(RUN_FORMAT.name), version: z.number() }) });
const MAX_DOCUMENT_BYTES = 256 * 2 ** 20;

export const RUN: Format = { name: "a probe run", recognise: ({ name }) => name === RUN_FILE };

/** The run in an input whose archive, if it was one, has been opened: the folder itself, or the only one below it. */
export async function findRun(input: Input, signal?: AbortSignal): Promise<Folder> {
  if (input.kind === "file") throw notARun(input.path);
  const isMarked = (folder: Folder): boolean => folder.get(RUN_FILE) !== undefined;
  if (isMarked(input)) return input;
  const { listings } = await walk([input], { signal, enters: ({ folder }) => !isMarked(folder) });
  const [only, ...others] = listings.map(({ folder }) => folder).filter(isMarked);
  if (!only) throw notARun(input.path);
  if (others.length === 0) return only;
  const names = listSome([only, ...others].map(({ path }) => path));
  throw new DiagError("not_a_run", `${input.path}: holds several probe runs (${names}); name one of them`);
}

export async function runIn(input: Input, signal?: AbortSignal): Promise<ReadableStore> {
  return requireRun(sourceStore(await findRun(input, signal), true));
}

export async function requireRun<Run extends ReadableStore>(store: Run): Promise<Run> {
  if ((await runVersion(store)) !== undefined) return store;
  throw notARun(store.location);
}

function notARun(location: string): DiagError {
  return new DiagError(
    "not_a_run",
    `${location}: not a probe run, since it has no ${RUN_FILE}. For other tools' output, use diag probe import`,
  );
}

/**
 * Makes a store a run of this version, which an older diag refuses and so cannot half check. All ranks write the same
 * bytes, so they need not agree on who does.
 */
export async function ensureRun(store: Store): Promise<void> {
  if ((await runVersion(store)) !== RUN_FORMAT.version)
    await store.write(RUN_FILE, JSON.stringify({ schema: RUN_FORMAT }));
}

async function runVersion(store: ReadableStore): Promise<number | undefined> {
  const file = await readDocument(store, RUN_FILE, runFileSchema).catch((error: unknown) =>
    isDiagError(error) && error.code === "not_found" ? undefined : Promise.reject(error),
  );
  if (file && file.schema.version > RUN_FORMAT.version) {
    throw new DiagError(
      "unsupported",
      `${store.location}: has format version ${file.schema.version}, which needs a newer diag`,
    );
  }
  return file?.schema.version;
}

export async function readDocument<T>(store: ReadableStore, path: string, schema: z.ZodType<T>): Promise<T> {
  const [bytes, name] = [await store.read(path, MAX_DOCUMENT_BYTES), locate(store, path)];
  return validate(schema, parseJson(decodeText(bytes), name), name);
}

/** Every step that has a folder, by phase and then ascending, from folder names alone. */
export async function listSteps(store: ReadableStore): Promise<StepLocation[]> {
  const byPhase = PHASES.map(async (phase) => {
    const foldersByStep = new Map<number, string[]>();
    for (const name of (await store.list(phase)).folders.sort()) {
      const step = stepOfFolder(name);
      if (step !== undefined) getOrSet(foldersByStep, step, () => []).push(`${phase}/${name}`);
    }
    return [...foldersByStep].map(([step, folders]) => ({ phase, step, folders })).sort((a, b) => a.step - b.step);
  });
  return (await Promise.all(byPhase)).flat();
}
