import { execFile } from "node:child_process";
import { readdir, readFile, readlink } from "node:fs/promises";
import { hostname } from "node:os";
import { promisify } from "node:util";
import {
  DiagError,
  mapLimited,
  optionWarnings,
  TASK_OPTIONS,
  type TaskOptions,
  validate,
  type Warning,
  withWarnings,
} from "@diag/calls";
import { memorySource } from "@diag/io";
import { findProgram } from "@diag/io/node";
import { groupBy } from "@diag/stats";
import { listSome } from "@diag/terminal";
import * as z from "zod";
import { analyzeDumps } from "../analyze-dumps.ts";
import type { Analysis } from "../model/analysis-schema.ts";
import { nameRanks } from "../model/wording.ts";

/** The options of `takeStacks`. */
export interface StackOptions extends TaskOptions {
  /** The launcher, or any process above the ranks. Default: the only job on this host. */
  readonly pid?: number | undefined;
}

interface Process {
  readonly pid: number;
  readonly parent: number;
  readonly isPython: boolean;
  readonly variables: ReadonlyMap<string, string>;
}

const STACKS_AT_ONCE = 4;
// py-spy pauses the rank while it reads, and takes a tenth of a second unless the process is stuck in the kernel.
const STACK_LIMIT_MS = 20_000;
// In the order of trust: under `srun torchrun`, Slurm's number is the node's.
const RANK_VARIABLES = ["RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"];

/**
 * Finds the ranks that run on this Linux host, takes their stacks with py-spy, and judges them. `text` holds the
 * stacks, for `analyzeDumps` to read together with other hosts'. Rejects with `no_workers` if there is no rank.
 *
 * @example
 * const { analysis, text } = await takeStacks();
 */
export async function takeStacks(options: StackOptions = {}): Promise<{
  /** The verdict from this host's stacks alone. */
  analysis: Analysis;
  /** py-spy's output, under a title with each rank and its host. */
  text: string;
}> {
  const { pid } = validate(z.object({ pid: z.int().min(1).optional() }), options, "takeStacks", "invalid_option");
  const { signal, onProgress } = options;
  signal?.throwIfAborted();
  const pySpy = findProgram("py-spy");
  if (!pySpy) throw new DiagError("missing_program", "py-spy is needed to take stacks, and is not on PATH");
  const ranks = findRanks(await listProcesses(), pid);
  const failures: { rank: number; message: string }[] = [];
  const texts = await mapLimited(ranks, STACKS_AT_ONCE, async ({ rank, pid: own }, done) => {
    onProgress?.({ label: "Taking stacks", done, total: ranks.length });
    const taken = await promisify(execFile)(pySpy, ["dump", "--full-filenames", "--pid", String(own)], {
      signal,
      timeout: STACK_LIMIT_MS,
    }).catch((error: Error & { stderr?: string }) => {
      signal?.throwIfAborted();
      failures.push({ rank, message: (error.stderr || error.message).trim().replace(/\s+/g, " ") });
    });
    // The command line may hold a secret, or line breaks.
    return taken
      ? `Process ${own}: [rank ${rank} on ${hostname()}]\n${taken.stdout.slice(taken.stdout.search(/^(Python v|Thread )/m))}\n`
      : "";
  });
  const complaint = `py-spy could not read ${nameRanks(failures.map(({ rank }) => rank).sort((a, b) => a - b))}: ${failures[0]?.message}`;
  if (failures.length === ranks.length) throw new DiagError("no_worker_answered", complaint);
  const warnings: Warning[] = optionWarnings("takeStacks", options, { ...TASK_OPTIONS, pid: true });
  if (failures.length > 0) warnings.push({ code: "no_stack", message: complaint });
  const worldSize = Number(ranks[0]?.variables.get("WORLD_SIZE")) || undefined;
  const text = texts.join("");
  return {
    analysis: withWarnings(
      await analyzeDumps(memorySource(`stacks of ${hostname()}`, text), { worldSize, signal }),
      warnings,
    ),
    text,
  };
}

async function listProcesses(): Promise<Process[]> {
  const pids = (await readdir("/proc")).filter((name) => /^\d+$/.test(name));
  const all = await mapLimited(pids, STACKS_AT_ONCE, async (pid): Promise<Process[]> => {
    try {
      const [status, environment, program] = await Promise.all([
        readFile(`/proc/${pid}/status`, "utf8"),
        readFile(`/proc/${pid}/environ`, "utf8"),
        readlink(`/proc/${pid}/exe`),
      ]);
      const variables = new Map(environment.split("\0").map((pair) => pair.split("=", 2) as [string, string]));
      return [
        {
          pid: Number(pid),
          parent: Number(/^PPid:\s*(\d+)/m.exec(status)?.[1]),
          isPython: /python[^/]*$/.test(program),
          variables,
        },
      ];
    } catch {
      // It has ended, or is another user's.
      return [];
    }
  });
  return all.flat();
}

function findRanks(processes: readonly Process[], root: number | undefined): (Process & { rank: number })[] {
  const byPid = new Map(processes.map((one) => [one.pid, one]));
  const lineOf = (one: Process | undefined): Process[] => (one ? [one, ...lineOf(byPid.get(one.parent))] : []);
  const below = processes.filter(
    (one) => one.isPython && (root === undefined || lineOf(one).some(({ pid }) => pid === root)),
  );
  const variable = RANK_VARIABLES.find((name) => below.some(({ variables }) => variables.has(name))) ?? "";
  const isRank = ({ isPython, variables }: Process): boolean => isPython && /^\d+$/.test(variables.get(variable) ?? "");
  // A rank's data loaders inherit its number.
  const ranks = below.filter(
    (one) =>
      isRank(one) &&
      !lineOf(one)
        .slice(1)
        .some((above) => isRank(above) && above.variables.get(variable) === one.variables.get(variable)),
  );
  if (ranks.length === 0)
    throw new DiagError(
      "no_workers",
      `no Python process ${root ? `below ${root}` : "that you may read on this host"} has ${RANK_VARIABLES.join(" or ")} in its environment`,
    );
  const jobs = [
    ...groupBy(ranks, ({ variables }) =>
      ["MASTER_ADDR", "MASTER_PORT", "SLURM_JOB_ID"].map((name) => variables.get(name)).join(),
    ).values(),
  ];
  if (jobs.length > 1)
    throw new DiagError(
      "invalid_option",
      `${jobs.length} jobs run on this host. Choose one with --pid: ${listSome(jobs.map(([{ parent }]) => String(parent)))}`,
    );
  return ranks.map((one) => ({ ...one, rank: Number(one.variables.get(variable)) })).sort((a, b) => a.rank - b.rank);
}
