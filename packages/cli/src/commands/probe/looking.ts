import type { CheckRunOptions, RunCheck, ServeRunOptions } from "@diag/probe";
import { type Command, Option } from "commander";
import { announceServer } from "../../announce-server.ts";
import { examples, repeated, wholeNumber } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import {
  addBucketFlags,
  addRunFlags,
  printResult,
  RUN_HELP,
  type RunFlags,
  runOptions,
  storeOptions,
} from "./shared-flags.ts";

const AGAINST_HELP = "a second run to compare with";
const FINDING_KINDS = [
  "non_finite",
  "out_of_range",
  "blank",
  "collapsed",
  "identical_ranks",
  "rank_drift",
  "silent_rank",
  "divergence",
  "spike",
  "exploding",
  "vanishing",
  "frozen",
];

/** The commands that show what a run holds. */
export function addLookingCommands(probe: Command, host: Host): void {
  const view = probe
    .command("view")
    .description("serve a run to a browser, and follow it while it grows")
    .argument("<run>", RUN_HELP)
    .option("--against <run>", AGAINST_HELP)
    .option("--port <n>", "the port (default: any free one)", wholeNumber)
    .option("--host <address>", "where to listen (default: 127.0.0.1); beyond loopback, the address holds a token")
    .option("--json", "print the address as JSON");
  addBucketFlags(view)
    .addHelpText(
      "after",
      examples("diag probe view runs/fox --port 8080", "diag probe view s3://experiments/fox --against runs/wolf"),
    )
    .action(async (run: string, flags: ServeRunOptions & RunFlags) => {
      const { serveRun } = await import("@diag/probe");
      const viewer = await serveRun(run, {
        ...storeOptions(flags, host),
        against: flags.against,
        host: flags.host,
        port: flags.port,
      });
      announceServer(viewer.url, flags.json, host);
      await viewer.closed;
    });

  const exportCommand = probe
    .command("export")
    .description("write a run as a static gallery that opens from disk")
    .argument("<run>", RUN_HELP)
    .requiredOption("--out <dir>", "a new folder, or an earlier export")
    .option("--against <run>", AGAINST_HELP);
  addRunFlags(exportCommand)
    .addHelpText("after", examples("diag probe export runs/fox --out gallery"))
    .action(async (run: string, flags: RunFlags & { out: string; against?: string }) => {
      const { exportRun } = await import("@diag/probe");
      await printResult(
        await exportRun(run, flags.out, { ...runOptions(flags, host), against: flags.against }),
        flags,
        host,
      );
    });

  const check = probe
    .command("check")
    .description(
      "find the first bad step: NaN, divergence, spikes, values that explode, vanish or freeze, bad pictures, and stray ranks",
    )
    .argument("<run>", RUN_HELP)
    .option("--ignore <key>", "leave this key out; may repeat", repeated)
    .option("--follow", "go on while the run grows, and exit at the first finding")
    .addOption(
      new Option("--exec <command>", "follow, and run this in a shell at the first finding").implies({ follow: true }),
    )
    .addOption(new Option("--skip <kind...>", "leave out these kinds of finding").choices(FINDING_KINDS));
  addRunFlags(check)
    .addHelpText(
      "after",
      examples(
        "diag probe check runs/fox --ignore reference",
        "diag probe check runs/fox --follow --exec 'scancel 1234'",
      ),
    )
    .action(
      async (
        run: string,
        flags: RunFlags & Pick<CheckRunOptions, "skip" | "follow"> & { ignore?: string[]; exec?: string },
      ) => {
        const { checkRun } = await import("@diag/probe");
        const { ignore: ignoreKeys, skip, follow } = flags;
        if (follow) host.log(`Following ${run} until the first finding.`);
        const check = await checkRun(run, { ...runOptions(flags, host), ignoreKeys, skip, follow });
        await printResult(check, flags, host);
        if (flags.exec !== undefined && check.findings[0]) await runAtFinding(flags.exec, check.findings[0], host);
      },
    );
}

/** The finding goes in variables, never into the command's text. Its output goes to stderr, so that JSON stays whole. */
async function runAtFinding(
  command: string,
  { firstStep, kind, message }: RunCheck["findings"][number],
  host: Host,
): Promise<void> {
  const { spawnSync } = await import("node:child_process");
  const finding = { DIAG_STEP: String(firstStep), DIAG_KIND: kind, DIAG_MESSAGE: message.replaceAll("\0", "") };
  const { status, signal, error } = spawnSync(command, {
    shell: true,
    stdio: ["ignore", 2, 2],
    env: { ...process.env, ...finding },
  });
  if (status !== 0) host.log(`The command of --exec failed: ${error?.message ?? signal ?? `exit code ${status}`}.`);
}
