import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import type { Stall } from "../../model/watch-event.ts";
import { pause, TIMED_OUT, within } from "../live/timing.ts";

const COMMAND_LIMIT_MS = 600_000;
// What it starts in the background may hold its output open for ever.
const OUTPUT_GRACE_MS = 200;
const KEPT_OUTPUT_LENGTH = 4096;

/** Runs the user's shell command. What came from the job reaches it in the environment, never in the command line. */
export async function runStallCommand(
  command: string,
  { bundlePath, analysis }: Stall,
  signal: AbortSignal,
): Promise<{ exitCode: number | null; output: string }> {
  const hosts = analysis.findings.flatMap(({ culprits }) => culprits.flatMap(({ host }) => host ?? []));
  const env = {
    ...process.env,
    DIAG_BUNDLE: bundlePath === null ? "" : resolve(bundlePath),
    DIAG_STATUS: analysis.status,
    DIAG_SUMMARY: analysis.summary.replaceAll("\0", ""),
    DIAG_CULPRIT_RANKS: analysis.culpritRanks.join(),
    DIAG_CULPRIT_HOSTS: [...new Set(hosts)].join(),
    DIAG_SUSPECT_RANKS: analysis.suspectRanks.join(),
  };
  const child = spawn(command, { shell: true, env, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-KEPT_OUTPUT_LENGTH);
    });
  }
  try {
    if ((await within(once(child, "exit"), COMMAND_LIMIT_MS, signal)) !== TIMED_OUT)
      await pause(OUTPUT_GRACE_MS, signal);
    return { exitCode: child.exitCode, output };
  } finally {
    child.kill();
    child.stdout.destroy();
    child.stderr.destroy();
  }
}
