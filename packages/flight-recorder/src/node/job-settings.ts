import { randomBytes } from "node:crypto";
import { delimiter, dirname, join, resolve } from "node:path";
import { embedFile } from "@diag/assets/node";
import { placeFile } from "@diag/io/node";

/** Where NCCL itself dumps at a timeout. It has to exist. */
export const TIMEOUT_FOLDER = "timeout";

type Environment = Readonly<Record<string, string | undefined>>;

/** What a job needs in its environment to leave evidence. */
export interface JobSettings {
  /** Where the evidence goes. It is new, but for the nodes of one Slurm step, which share it. */
  readonly folder: string;
  /** Must exist before the job starts. */
  readonly dumpFolder: string;
  /** The environment variables to add, by name. */
  readonly variables: Readonly<Record<string, string>>;
}

/**
 * The settings that make PyTorch record its collectives, and make each rank save them and its stack when one fails.
 * A buffer size that `environment` already has is kept. All that is written is the Python hook, to
 * `~/.cache/diag`, or to `outDir` where that fails.
 *
 * @example
 * const { dumpFolder, variables } = jobSettings("diag-flight");
 */
export function jobSettings(
  outDir: string,
  environment: Readonly<Record<string, string | undefined>> = process.env,
): JobSettings {
  const settings = settingsWithoutHook(outDir, environment);
  return { ...settings, variables: { ...settings.variables, ...hookVariables(outDir, environment) } };
}

/** Throws if the hook can be written nowhere. */
export function hookVariables(outDir: string, { PYTHONPATH }: Environment): Record<string, string> {
  // The job's other nodes must see it too, so `outDir` is a better spare than the temp folder.
  const hook = placeFile(embedFile("../../assets/hook/sitecustomize.py", import.meta.url), outDir);
  return { PYTHONPATH: [dirname(hook), ...(PYTHONPATH ? [PYTHONPATH] : [])].join(delimiter) };
}

export function settingsWithoutHook(outDir: string, environment: Environment): JobSettings {
  const { SLURM_JOB_ID: job, SLURM_STEP_ID: step, SLURM_RESTART_COUNT: restart = "0" } = environment;
  const time = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  const name = job && step ? `slurm_${job}_${restart}_${step}` : `run_${time}_${randomBytes(3).toString("hex")}`;
  const folder = resolve(outDir, name);
  const dumpFolder = join(folder, TIMEOUT_FOLDER);
  const entries = environment.TORCH_FR_BUFFER_SIZE ?? environment.TORCH_NCCL_TRACE_BUFFER_SIZE ?? "2000";
  const prefix = join(dumpFolder, "nccl_trace_rank_");
  return {
    folder,
    dumpFolder,
    // Under a PyTorch before 2.8, the hook adds the older names of the first two, of which later ones complain.
    variables: {
      TORCH_FR_BUFFER_SIZE: entries,
      TORCH_FR_DUMP_TEMP_FILE: prefix,
      TORCH_NCCL_DUMP_ON_TIMEOUT: "1",
      DIAG_FLIGHT_DIR: folder,
    },
  };
}
