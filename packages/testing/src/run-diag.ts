import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export interface DiagRun {
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

/**
 * The program and first arguments that start the CLI: its sources, or, when DIAG_TEST_BUNDLE_NODE names
 * a Node, `dist/diag.js` on that Node. CI uses the latter to run every CLI test on the oldest Node we support.
 */
export function diagCommand(): [program: string, ...args: string[]] {
  const bundleNode = process.env.DIAG_TEST_BUNDLE_NODE;
  const inCheckout = (path: string): string => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
  return bundleNode
    ? [bundleNode, inCheckout("dist/diag.js")]
    : [process.execPath, inCheckout("packages/cli/src/main.ts")];
}

/** Runs the CLI to its end, as a user would. */
export async function runDiag(
  args: readonly string[],
  { cwd, env }: { cwd?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<DiagRun> {
  const [program, ...first] = diagCommand();
  const child = spawn(program, [...first, ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { exitCode: child.exitCode, stdout, stderr };
}
