import { schemaName, validate, warningSchema } from "@diag/calls";
import * as z from "zod";
import { type InputOptions, inputShape } from "./input-options.ts";
import { eachRun } from "./read/each-run.ts";
import { findRuns, kernelNamesOf } from "./read/find-runs.ts";

/** Describes a {@link RunList}, which is what `diag att list --json` prints. */
export const runListSchema = z.object({
  schema: schemaName("diag.att.runs", 1),
  runs: z.array(
    z.object({
      name: z.string(),
      kind: z.enum(["raw", "records", "viewer"]),
      path: z.string(),
      dispatch: z.int(),
      kernels: z.array(z.string()),
    }),
  ),
  /** Runs that could not be read. */
  warnings: z.array(warningSchema),
});

/** The runs that a capture holds. */
export type RunList = z.infer<typeof runListSchema>;

/**
 * Lists the runs in `input`: one for each dispatch of each process and GPU.
 *
 * @example
 * for (const { dispatch, kernels } of (await listRuns("capture")).runs) console.log(dispatch, kernels);
 */
export async function listRuns(input: string, options: InputOptions = {}): Promise<RunList> {
  const settings = validate(z.strictObject(inputShape), options, "listRuns", "invalid_option");
  const listed = await eachRun(await findRuns(input, settings), async (run) => {
    const { name, kind, path, dispatch } = run;
    return { name, kind, path, dispatch, kernels: await kernelNamesOf(run, settings) };
  });
  return { schema: { name: "diag.att.runs", version: 1 }, ...listed };
}
