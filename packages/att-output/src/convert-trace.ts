import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { DiagError, schemaName, validate, warningSchema } from "@diag/calls";
import { groupBy } from "@diag/stats";
import * as z from "zod";
import { type InputOptions, inputShape, pathSchema } from "./input-options.ts";
import type { Run } from "./model/run.ts";
import { eachRun } from "./read/each-run.ts";
import { findRuns, onlyRun } from "./read/find-runs.ts";
import { type OutputOptions, outputShape, writeRun, writtenRunSchema } from "./write/write-run.ts";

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

/** Describes a {@link Conversion}, which is what `diag att convert --json` prints. */
export const conversionSchema = z.object({
  schema: schemaName("diag.att.conversion", 1),
  runs: z.array(writtenRunSchema.extend({ name: z.string() })),
  /** Runs that could not be read. */
  warnings: z.array(warningSchema),
});

/** What `convertTrace` wrote. */
export type Conversion = z.infer<typeof conversionSchema>;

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
  const found = await findRuns(input, settings);
  const dirs = settings.flat
    ? new Map([[onlyRun(input, found, "--flat"), settings.out]])
    : nameDirs(found, settings.out, settings.baseName);
  await refuseOverwriting(dirs);
  const written = await eachRun(found, async (run) => ({
    name: run.name,
    ...(await writeRun(await run.open(settings), dirs.get(run) ?? settings.out, settings.flat, settings)),
  }));
  return { schema: { name: "diag.att.conversion", version: 1 }, ...written };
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

async function refuseOverwriting(dirs: ReadonlyMap<Run, string>): Promise<void> {
  const viewerDirs = [...dirs.keys()].filter(({ kind }) => kind === "viewer");
  const inputs = new Set(await Promise.all(viewerDirs.map(({ path }) => realpath(path))));
  for (const dir of dirs.values()) {
    if (!inputs.has(await realpath(dir).catch(() => ""))) continue;
    throw new DiagError("output_exists", `${dir}: is the input, which is never changed. Choose another --out`);
  }
}
