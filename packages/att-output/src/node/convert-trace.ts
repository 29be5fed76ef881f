import { realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import { DiagError, validate } from "@diag/calls";
import { groupBy } from "@diag/stats";
import * as z from "zod";
import { eachRun } from "../each-run.ts";
import { type FoundRuns, findRuns, onlyRun } from "../find-runs.ts";
import type { Run } from "../model/run.ts";
import type { Conversion } from "../model/written.ts";
import { type InputOptions, inputShape, pathSchema } from "./input-options.ts";
import { withRequest } from "./open-request.ts";
import { type OutputOptions, outputShape, writeRun } from "./write/write-run.ts";

/** The options of `convertTrace`. */
export interface ConvertOptions extends InputOptions, OutputOptions {
  /** Gets `ui_output_<baseName><dispatch>/` and `stats_ui_output_<baseName><dispatch>.csv` for each run. */
  readonly out: string;
  /** Default: `"att"`. */
  readonly baseName?: string | undefined;
  /** Write the only run straight into `out`. Its CSV then goes beside `out`. Default: false. */
  readonly flat?: boolean | undefined;
}

const optionsSchema = z.strictObject({
  ...inputShape,
  ...outputShape,
  out: pathSchema,
  baseName: z
    .string()
    .regex(/^[^/\\\0]*$/, "must not hold a slash")
    .default("att"),
  flat: z.boolean().default(false),
});

/**
 * Turns raw traces, a record stream or a viewer directory into the files that ROCprof Compute Viewer opens.
 * A run's directory appears whole or not at all, and replaces an earlier one. A damaged shader-engine file
 * or wave file is left out with a warning.
 *
 * @example
 * const { runs } = await convertTrace("capture", { out: "viewer", sourceRoots: ["src"] });
 * console.log(runs[0]?.dir); // viewer/ui_output_att1
 */
export async function convertTrace(input: string, options: ConvertOptions): Promise<Conversion> {
  const settings = validate(optionsSchema, options, "convertTrace", "invalid_option");
  return withRequest(input, settings, async (request) => {
    const found = await findRuns(request);
    const dirs = settings.flat
      ? new Map([[onlyRun(request.input, found.runs, "--flat"), settings.out]])
      : nameDirs(found.runs, settings.out, settings.baseName);
    await refuseOverwriting(dirs.values(), found, settings.codeIndex);
    const written = await eachRun(found, async (run) => ({
      name: run.name,
      ...(await writeRun(await run.open(request), dirs.get(run) ?? settings.out, settings.flat, settings)),
    }));
    return { schema: { name: "diag.att.conversion", version: 1 }, ...written };
  });
}

/** Runs that share a dispatch number are told apart by their process and GPU. */
function nameDirs(runs: readonly Run[], out: string, baseName: string): Map<Run, string> {
  const byDispatch = groupBy(runs, ({ dispatch }) => dispatch);
  const taken = new Set<string>();
  return new Map(
    runs.map((run) => {
      const stem = `ui_output_${baseName}${byDispatch.get(run.dispatch)?.length === 1 ? "" : `_${run.origin}_`}`;
      let name = `${stem}${run.dispatch}`;
      for (let copy = 2; taken.has(name); copy++) name = `${stem}${copy}_${run.dispatch}`;
      taken.add(name);
      return [run, join(out, name)];
    }),
  );
}

/** rocprofv3's directories are input even where they are not read: as a run's twin, or as a run that was not chosen. */
async function refuseOverwriting(
  dirs: Iterable<string>,
  { runs, all }: FoundRuns,
  codeIndex: string | undefined,
): Promise<void> {
  const viewerDirs = [...runs, ...all.filter(({ isOriginal }) => isOriginal)].filter(({ kind }) => kind === "viewer");
  const paths = [...viewerDirs.flatMap(({ folder }) => folder?.place?.file ?? []), ...(codeIndex ? [codeIndex] : [])];
  const realOf = (path: string): Promise<string> => realpath(path).catch(() => resolve(path));
  const inputs = new Set(await Promise.all(paths.map(realOf)));
  for (const path of [...dirs].flatMap((dir) => [dir, join(dir, "code.json")])) {
    if (!inputs.has(await realOf(path))) continue;
    throw new DiagError("output_exists", `${path}: is the input, which is never changed. Choose another --out`);
  }
}
