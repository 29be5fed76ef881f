// Real jobs under `runJob`, each judged from every kind of evidence that it left.
import { globSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { analyzeDumps, isDiagError, runJob } from "../../src/index.ts";

export const KINDS = ["ddp", "fsdp", "tp", "pipeline"];
export const FAULTS = ["stall", "exception", "sigkill", "skip", "restart", "none"];
export const VIEWS = { logs: "*.log", stacks: "END/stack_*", dumps: "END/*trace_*", all: "{*.log,END/*}" };
export const RANKS = 3;

export function torchrun(python: string, ...args: (string | number)[]): string[] {
  const script = fileURLToPath(new URL("../fixtures/workload.py", import.meta.url));
  const flags = [`--nproc-per-node=${RANKS}`, `--max-restarts=${Number(args[1] === "restart")}`];
  const rendezvous = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"];
  return [python, "-m", "torch.distributed.run", ...flags, ...rendezvous, script, ...args.map(String)];
}

export async function runWorkload(
  python: string,
  outDir: string,
  kind: string,
  fault: string,
  culprit: number,
): Promise<string> {
  return (await runJob(torchrun(python, kind, fault, culprit, 6), { outDir })).folder;
}

export type Score = "exact" | "suspected" | "undecided" | "no evidence" | "WRONG";

/** `suspected` where the culprit is the only suspect. An all-clear on a fault is as wrong as another rank. */
export async function scoreOf(
  folder: string,
  view: keyof typeof VIEWS,
  fault: string,
  culprit: number,
): Promise<Score> {
  const paths = globSync(VIEWS[view].replace("END", `attempt_${Number(fault === "restart")}_end`), { cwd: folder }).map(
    (path) => join(folder, path),
  );
  const analysis = await analyzeDumps(paths).catch((error) => (isDiagError(error) ? undefined : Promise.reject(error)));
  if (!analysis) return "no evidence";
  const { status, culpritRanks, suspectRanks } = analysis;
  if (status === "undecided")
    return fault !== "none" && suspectRanks.join() === String(culprit) ? "suspected" : "undecided";
  return culpritRanks.join() === (fault === "none" ? "" : String(culprit)) ? "exact" : "WRONG";
}
