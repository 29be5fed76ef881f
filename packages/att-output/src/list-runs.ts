import { validate } from "@diag/calls";
import type { Input } from "@diag/io";
import * as z from "zod";
import { eachRun } from "./each-run.ts";
import { findRuns, kernelNamesOf, type Request } from "./find-runs.ts";
import { type InputOptions, inputShape } from "./input-options.ts";
import type { RunList } from "./model/run-list.ts";
import { withRequest } from "./open-request.ts";

/**
 * Lists the runs in `input`: one for each dispatch of each process and GPU.
 *
 * @example
 * for (const { dispatch, kernels } of (await listRuns(memoryFolder("capture", files))).runs) console.log(dispatch, kernels);
 */
export async function listRuns(input: Input, options: InputOptions = {}): Promise<RunList> {
  return withRequest(input, validate(z.strictObject(inputShape), options, "listRuns", "invalid_option"), listRequest);
}

export async function listRequest(request: Request): Promise<RunList> {
  const listed = await eachRun(await findRuns(request), async (run) => {
    const { name, kind, path, dispatch } = run;
    return { name, kind, path, dispatch, kernels: await kernelNamesOf(run, request) };
  });
  return { schema: { name: "diag.att.runs", version: 1 }, ...listed };
}
