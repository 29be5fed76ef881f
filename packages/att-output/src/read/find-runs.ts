import type { Dirent } from "node:fs";
import { readdir, realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { DiagError, fileError } from "@diag/calls";
import { statPath } from "@diag/io/node";
import { listSome } from "@diag/terminal";
import type { InputOptions } from "../input-options.ts";
import type { Run } from "../model/run.ts";
import { eachRun, withWarnings } from "./each-run.ts";
import { entryPointsOf } from "./entry-points.ts";
import { groupRawTraces, RAW_TRACE_NAME } from "./raw-folder.ts";
import { rawRuns } from "./raw-run.ts";
import { recordStreamRun } from "./record-stream.ts";
import { oneRunPerDispatch, ROCPROF_DIR_NAME } from "./same-dispatch.ts";
import { MANIFEST_NAME } from "./viewer/manifest.ts";
import { viewerRun } from "./viewer/viewer-run.ts";

const RECORD_STREAM_NAME = /\.(ndjson|jsonl)(\.gz)?$/i;
const WAVE_FILE_NAME = /^se\d+_sm\d+_sl\d+_wv\d+\.json$/;

/** The runs in `input` that the options choose. There is at least one. */
export async function findRuns(input: string, options: InputOptions): Promise<Run[]> {
  const isFolder = (await statPath(input)).isDirectory();
  const all = withDistinctNames(isFolder ? await inFolder(input, options, new Set()) : await inFile(input, options));
  if (all.length === 0) {
    const wanted = `no raw traces (*.att), no record stream (*.ndjson.gz) and no viewer directory (${MANIFEST_NAME})`;
    throw new DiagError("wrong_format", `${input}: the folder holds ${wanted}`);
  }
  const { dispatch, run: name, kernel } = options;
  const named = all.filter((run) => (dispatch ?? run.dispatch) === run.dispatch && (name ?? run.name) === run.name);
  if (named.length === 0) {
    throw new DiagError("no_such_run", `${input}: no run matches the choice. There is: ${describeRuns(all)}`);
  }
  const runs = await oneRunPerDispatch(named, options);
  return kernel === undefined ? runs : withKernel(input, runs, new RegExp(kernel), options);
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
  const { runs: scanned, warnings } = await eachRun(runs, async (run) => ({
    run,
    names: await kernelNamesOf(run, options),
  }));
  const chosen = scanned.filter(({ names }) => names.some((name) => name.search(pattern) >= 0)).map(({ run }) => run);
  const seen = new Set(scanned.flatMap(({ names }) => names));
  // A run that could not be read may hold the kernel too.
  const unread = warnings.map(({ message }) => ({ code: "run_unread", message }));
  if (chosen.length > 0) return chosen.map((run) => withWarnings(run, unread));
  const doubt = unread[0] ? `. ${unread[0].message}` : "";
  throw new DiagError(
    "no_such_run",
    `${input}: no kernel matches ${pattern}. There is: ${listSome([...seen], 8) || "none"}${doubt}`,
  );
}

async function inFile(path: string, options: InputOptions): Promise<Run[]> {
  const [dir, name] = [dirname(path), basename(path)];
  if (name === MANIFEST_NAME) return [viewerRun(dir, options.codeIndex)];
  if (!RAW_TRACE_NAME.test(name)) return [recordStreamRun(path, options.codeIndex)];
  const names = (await listFolder(dir)).map((entry) => entry.name);
  return rawRuns(groupRawTraces(dir, [name], names), options);
}

/** `seen` holds the real paths of the folders so far, so that a link neither doubles runs nor leads in a circle. */
async function inFolder(dir: string, options: InputOptions, seen: Set<string>): Promise<Run[]> {
  options.signal?.throwIfAborted();
  const entries = await listFolder(dir);
  const real = await realpath(dir);
  if (seen.has(real)) return [];
  seen.add(real);
  const names = entries.filter((entry) => !entry.isDirectory()).map((entry) => entry.name);
  const traceNames = names.filter((name) => RAW_TRACE_NAME.test(name));
  const isRocprofDir = ROCPROF_DIR_NAME.test(basename(dir)) && names.length === entries.length;
  const isViewerDir = isRocprofDir || names.some((name) => name === MANIFEST_NAME || WAVE_FILE_NAME.test(name));
  if (traceNames.length === 0 && isViewerDir) return [viewerRun(dir, options.codeIndex)];
  const streams = traceNames.length > 0 ? [] : names.filter((name) => RECORD_STREAM_NAME.test(name));
  const here = [
    ...rawRuns(groupRawTraces(dir, traceNames, names), options),
    ...streams.map((name) => recordStreamRun(join(dir, name), options.codeIndex)),
  ];

  const below: Run[][] = [];
  for (const entry of entries.toSorted((a, b) => Number(a.isSymbolicLink()) - Number(b.isSymbolicLink()))) {
    const path = join(dir, entry.name);
    const target = entry.isSymbolicLink() ? await statPath(path).catch(() => entry) : entry;
    if (target.isDirectory()) below.push(await inFolder(path, options, seen));
  }
  // What lies below a trace was made from it, unless rocprofv3 wrote it.
  const isOriginal = ({ kind, path }: Run): boolean => kind === "raw" || ROCPROF_DIR_NAME.test(basename(path));
  return [...here, ...below.flat().filter((run) => here.length === 0 || isOriginal(run))];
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
