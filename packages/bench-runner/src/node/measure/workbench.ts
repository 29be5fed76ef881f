import { makeScratchFolder, withScratchFolder } from "@diag/io/node";
import { envForWorktrees } from "../git/git.ts";
import { Runner } from "../launch/runner.ts";
import type { MeasureOptions } from "./options.ts";

/** The processes and the scratch space of one call. */
export interface Workbench {
  /** For measured commands, under the timeout. */
  readonly runner: Runner;
  /** For builds and set-up, so that a timeout never ends a server that they started. */
  readonly chores: Runner;
  /** What commands get. */
  readonly env: NodeJS.ProcessEnv;
  /** An empty folder. All have paths of one length, since even that shows in instruction counts. */
  newScratchDir(): Promise<string>;
  /** The same, removed as soon as `work` ends. */
  withScratchDir<T>(work: (scratchDir: string) => Promise<T>): Promise<T>;
}

/** Lends `work` a workbench, and clears it away however `work` ends. */
export async function withWorkbench<T>(options: MeasureOptions, work: (bench: Workbench) => Promise<T>): Promise<T> {
  options.signal?.throwIfAborted();
  const root = await makeScratchFolder("diag-bench-");
  const newScratchDir = async (): Promise<string> => (await makeScratchFolder("", root.path)).path;
  const { signal, onCommand, timeoutSeconds, portable = false } = options;
  const env = options.git ? envForWorktrees() : process.env;
  const runner = new Runner({ scratchDir: await newScratchDir(), env, portable, signal, onCommand, timeoutSeconds });
  const chores = new Runner({ scratchDir: await newScratchDir(), env, portable, signal, onCommand });
  try {
    return await work({
      runner,
      chores,
      env,
      newScratchDir,
      withScratchDir: (use) => withScratchFolder("", use, root.path),
    });
  } finally {
    runner.close();
    chores.close();
    await root.remove();
  }
}
