import { DiagError, type Warning } from "@diag/calls";
import { type Input, joinPath } from "@diag/io";
import { groupBy } from "@diag/stats";
import { listSome } from "@diag/terminal";
import { eachRun, warnedRun } from "./each-run.ts";
import { entryPointsOf } from "./formats/entry-points.ts";
import { demangled } from "./formats/kernel-names.ts";
import type { Reading } from "./formats/reading.ts";
import type { RunChoice } from "./input-options.ts";
import type { Capture, Run } from "./model/run.ts";
import { oneRunPerDispatch } from "./same-dispatch.ts";
import { searchInput } from "./search-input.ts";

/** An opened input, with how to read it and which of its runs. */
export interface Request extends Reading, RunChoice {
  readonly input: Input;
}

export interface FoundRuns {
  /** Those that the request chooses. There is at least one. */
  readonly runs: readonly Run[];
  /** All that the input holds, with both copies of a dispatch. */
  readonly all: readonly Run[];
  /** What the search could not look into. */
  readonly skipped: readonly Warning[];
}

export async function findRuns(request: Request): Promise<FoundRuns> {
  const { input, dispatch, run: name, kernel } = request;
  const { runs: found, skipped, parentOf } = await searchInput(input, request);
  const all = withDistinctNames(found);
  const named = all.filter((run) => (dispatch ?? run.dispatch) === run.dispatch && (name ?? run.name) === run.name);
  if (named.length === 0) {
    throw new DiagError("no_such_run", `${input.path}: no run matches the choice. There is: ${describeRuns(all)}`);
  }
  const runs = await oneRunPerDispatch(named, parentOf, request);
  return { runs: kernel === undefined ? runs : await withKernel(runs, new RegExp(kernel), request), all, skipped };
}

/** `purpose` names what can take only one run. */
export function onlyRun({ path }: Input, runs: readonly Run[], purpose: string): Run {
  const [run, another] = runs;
  if (run && !another) return run;
  const advice = `Choose with --kernel, --dispatch or --run among: ${describeRuns(runs)}`;
  throw new DiagError("several_runs", `${path}: holds ${runs.length} runs, and ${purpose} takes one. ${advice}`);
}

export async function kernelNamesOf(run: Run, reading: Reading): Promise<string[]> {
  return symbolsIn(await run.open(reading), reading);
}

async function symbolsIn(capture: Capture, reading: Reading): Promise<string[]> {
  const names = new Set((await entryPointsOf(capture, reading)).map((pc) => capture.code.symbolAt(pc)));
  return names.size === 0 && (capture.viewer || capture.hasOnlyTotals || capture.isSampled)
    ? capture.code.labelledKernels()
    : [...names];
}

async function withKernel(runs: readonly Run[], pattern: RegExp, request: Request): Promise<Run[]> {
  const { runs: scanned, warnings } = await eachRun({ runs, skipped: [] }, async (run) => {
    const capture = await run.open(request);
    const symbols = await symbolsIn(capture, request);
    return { run, names: [...(await demangled(symbols, capture.code, request)), ...symbols] };
  });
  const chosen = scanned.filter(({ names }) => names.some((name) => name.search(pattern) >= 0)).map(({ run }) => run);
  const seen = new Set(scanned.flatMap(({ names }) => names));
  // A run that could not be read may hold the kernel too.
  const unread = warnings.map(({ message }) => ({ code: "run_unread", message }));
  if (chosen.length > 0) return chosen.map((run) => warnedRun(run, unread));
  const doubt = unread[0] ? `. ${unread[0].message}` : "";
  throw new DiagError(
    "no_such_run",
    `${request.input.path}: no kernel matches ${pattern}. There is: ${listSome([...seen], 8) || "none"}${doubt}`,
  );
}

function describeRuns(runs: readonly Run[]): string {
  return listSome(
    runs.map(({ name }) => name),
    8,
  );
}

function withDistinctNames(runs: readonly Run[]): Run[] {
  const byName = groupBy(runs, ({ name }) => name);
  const fullName = ({ kind, path, name }: Run): string => (kind === "raw" ? joinPath(path, name) : path);
  return runs.map((run) => (byName.get(run.name)?.length === 1 ? run : { ...run, name: fullName(run) }));
}
