import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { DiagError, fileError } from "@diag/errors";
import { statPath } from "@diag/files";
import { listSome } from "@diag/terminal";
import type { InputOptions } from "../input-options.ts";
import type { Run } from "../model/run.ts";
import { eachRun } from "./each-run.ts";
import { entryPointsOf } from "./entry-points.ts";
import { groupRawTraces, RAW_TRACE_NAME } from "./raw-folder.ts";
import { rawRuns } from "./raw-run.ts";
import { recordStreamRun } from "./record-stream.ts";
import { MANIFEST_NAME } from "./viewer/manifest.ts";
import { viewerRun } from "./viewer/viewer-run.ts";

const RECORD_STREAM_NAME = /\.(ndjson|jsonl)(\.gz)?$/i;
// rocprofv3 writes to <output>/<host>/ by default, and to a folder for each pass below that.
const MAX_DEPTH = 3;

/** The runs in `input` that the options choose. There is at least one. */
export async function findRuns(input: string, options: InputOptions): Promise<Run[]> {
  const isFolder = (await statPath(input)).isDirectory();
  const all = withDistinctNames(isFolder ? await inFolder(input, options, 0) : await inFile(input, options));
  if (all.length === 0) {
    const wanted = `no raw traces (*.att), no record stream (*.ndjson.gz) and no viewer directory (${MANIFEST_NAME})`;
    throw new DiagError("wrong_format", `${input}: the folder holds ${wanted}`);
  }
  const { dispatch, run: name, kernel } = options;
  const named = all.filter((run) => (dispatch ?? run.dispatch) === run.dispatch && (name ?? run.name) === run.name);
  if (named.length === 0) {
    throw new DiagError("no_such_run", `${input}: no run matches the choice. There is: ${describeRuns(all)}`);
  }
  return kernel === undefined ? named : withKernel(input, named, new RegExp(kernel), options);
}

/** `purpose` names what can take only one run. */
export function onlyRun(input: string, runs: readonly Run[], purpose: string): Run {
  const [run, another] = runs;
  if (run && !another) return run;
  const advice = `Choose with --kernel, --dispatch or --run among: ${describeRuns(runs)}`;
  throw new DiagError("several_runs", `${input}: holds ${runs.length} runs, and ${purpose} takes one. ${advice}`);
}

function describeRuns(runs: readonly Run[]): string {
  return listSome(
    runs.map(({ name }) => name),
    8,
  );
}

export async function kernelNamesOf(run: Run, options: InputOptions): Promise<string[]> {
  const capture = await run.open(options);
  const names = (await entryPointsOf(capture, options)).map((pc) => capture.code.kernelName(pc));
  return names.length === 0 && capture.viewer ? capture.code.labelledKernels() : names;
}

async function withKernel(input: string, runs: readonly Run[], pattern: RegExp, options: InputOptions): Promise<Run[]> {
  const { runs: scanned } = await eachRun(runs, async (run) => ({ run, names: await kernelNamesOf(run, options) }));
  const chosen = scanned.filter(({ names }) => names.some((name) => name.search(pattern) >= 0)).map(({ run }) => run);
  const seen = new Set(scanned.flatMap(({ names }) => names));
  if (chosen.length > 0) return chosen;
  throw new DiagError(
    "no_such_run",
    `${input}: no kernel matches ${pattern}. There is: ${listSome([...seen], 8) || "none"}`,
  );
}

async function inFile(path: string, options: InputOptions): Promise<Run[]> {
  const [dir, name] = [dirname(path), basename(path)];
  if (name === MANIFEST_NAME) return [viewerRun(dir, options.codeIndex)];
  if (!RAW_TRACE_NAME.test(name)) return [recordStreamRun(path, options.codeIndex)];
  const names = (await listFolder(dir)).map((entry) => entry.name);
  return rawRuns(groupRawTraces(dir, [name], names), options);
}

/** Raw traces come first, since whatever else lies beside them was made from them. */
async function inFolder(dir: string, options: InputOptions, depth: number): Promise<Run[]> {
  const entries = await listFolder(dir);
  const names = entries.filter((entry) => !entry.isDirectory()).map((entry) => entry.name);
  const traceNames = names.filter((name) => RAW_TRACE_NAME.test(name));
  if (traceNames.length > 0) return rawRuns(groupRawTraces(dir, traceNames, names), options);
  if (names.includes(MANIFEST_NAME)) return [viewerRun(dir, options.codeIndex)];
  const streams = names.filter((name) => RECORD_STREAM_NAME.test(name));
  if (streams.length > 0) return streams.map((name) => recordStreamRun(join(dir, name), options.codeIndex));

  const runs: Run[] = [];
  for (const entry of depth < MAX_DEPTH ? entries : []) {
    options.signal?.throwIfAborted();
    const path = join(dir, entry.name);
    const isFolder = entry.isSymbolicLink()
      ? (await statPath(path).catch(() => entry)).isDirectory()
      : entry.isDirectory();
    if (isFolder) runs.push(...(await inFolder(path, options, depth + 1)));
  }
  return runs;
}

/** Hidden entries are left out: macOS puts a "._" file beside each real one, and our own drafts are hidden too. */
async function listFolder(dir: string): Promise<Dirent[]> {
  const sortKey = ({ name }: Dirent): string => name.replace(/\d+/g, (digits) => digits.padStart(20, "0"));
  try {
    const entries = (await readdir(dir, { withFileTypes: true })).filter(({ name }) => !name.startsWith("."));
    const keyed = entries.map((entry) => ({ entry, key: sortKey(entry) }));
    return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ entry }) => entry);
  } catch (error) {
    throw fileError(dir, error);
  }
}

function withDistinctNames(runs: readonly Run[]): Run[] {
  const uses = new Map<string, number>();
  for (const { name } of runs) uses.set(name, (uses.get(name) ?? 0) + 1);
  const fullName = ({ kind, path, name }: Run): string => (kind === "raw" ? join(path, name) : path);
  return runs.map((run) => (uses.get(run.name) === 1 ? run : { ...run, name: fullName(run) }));
}
