import { optionWarnings, validate, withWarnings } from "@diag/calls";
import * as z from "zod";
import type { Analysis } from "../model/analysis-schema.ts";
import { CONNECT_OPTIONS, type ConnectOptions, durationSchema, JobConnection } from "./live/job-connection.ts";
import { DEFAULT_OBSERVE_MS, observeJob } from "./live/observe-job.ts";

/** The options of `diagnoseJob`. */
export interface DiagnoseOptions extends ConnectOptions {
  /** How long to watch a rank for progress before calling it still. Default: 1.5 seconds. */
  readonly observeMs?: number | undefined;
}

const optionsSchema = z.object({ observeMs: durationSchema.default(DEFAULT_OBSERVE_MS) });

/**
 * The verdict on a running job, as `analyzeDumps` gives it, sharpened by stacks and by who answers. `live.progress`
 * says whether the job moves. Rejects when the store cannot be read or no worker gives a dump.
 *
 * @example
 * const { summary, live } = await diagnoseJob({ store: "node0:29500" });
 */
export async function diagnoseJob(options: DiagnoseOptions = {}): Promise<Analysis> {
  const { observeMs } = validate(optionsSchema, options, "diagnoseJob", "invalid_option");
  const warnings = optionWarnings("diagnoseJob", options, { ...CONNECT_OPTIONS, observeMs: true });
  return withWarnings(await observeJob(new JobConnection(options, "diagnoseJob"), observeMs, true, options), warnings);
}
