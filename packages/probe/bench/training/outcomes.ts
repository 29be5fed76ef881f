import { execFile } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { checkRun, type RunCheck } from "../../src/index.ts";

export interface Outcome {
  readonly name: string;
  readonly faultStep: number | null;
  readonly check: RunCheck;
  /** A sound run is healthy. A faulty one's first finding is not before its fault, and at most two saves after it. */
  readonly isRight: boolean;
}

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** `args` are those of train.py after its folder. */
export async function trainAndCheck(python: string, folder: string, args: readonly string[]): Promise<Outcome[]> {
  const env = { ...process.env, PYTHONPATH: here("../../assets"), OMP_NUM_THREADS: "1" };
  const { stdout } = await promisify(execFile)(python, ["-B", here("train.py"), folder, ...args], { env });
  const runs: Record<string, { interval: number; faultStep: number | null }> = JSON.parse(stdout);
  const outcomes: Outcome[] = [];
  for (const [name, { interval, faultStep }] of Object.entries(runs)) {
    const check = await checkRun(join(folder, name));
    const delay = Number(check.findings[0]?.firstStep) - Number(faultStep);
    const isRight = faultStep === null ? check.status === "healthy" : delay >= 0 && delay <= 2 * interval;
    outcomes.push({ name, faultStep, check, isRight });
  }
  return outcomes;
}
