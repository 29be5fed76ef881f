import { DiagError } from "@diag/calls";
import type { WatchEvent } from "@diag/flight-recorder";
import type { Command } from "commander";
import { examples, repeated, wholeNumber } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addJobFlags, allHandlers, connectOptions, type JobFlags, milliseconds, wordList } from "./job-flags.ts";

interface WatchFlags extends JobFlags {
  out: string;
  interval?: number;
  dumps?: string[];
  keep?: number;
  stall?: number;
  onStall?: string;
  exitOnStall?: boolean;
  rounds?: number;
  dumpWhenUnhealthy?: boolean;
  handler?: string[];
  json?: boolean;
}

const DUMP_NAMES =
  "stacks, fr_trace, torchcomms_health_check (these by default), verdict, pyspy_dump, wait_counters, tcpstore, torchcomms_fr_trace";

export function addWatchCommand(flight: Command, host: Host): void {
  addJobFlags(
    flight.command("watch").description("write periodic dumps of a running job, and save the evidence when it stalls"),
  )
    .option("--out <folder>", "where dumps and evidence bundles go", "flight-dumps")
    .option("--interval <seconds>", "the time between text dumps (default: 60)", milliseconds)
    .option("--dumps <names...>", `all, none, or some of: ${DUMP_NAMES}`, wordList)
    .option("--keep <n>", "how many of each dump, and how many bundles, to keep (default: 100)", wholeNumber)
    .option(
      "--stall <seconds>",
      "this long without progress is a stall (default: 120, or a third of the job's timeout)",
      milliseconds,
    )
    .option("--on-stall <command>", "a shell command to run then; see DIAG_BUNDLE and DIAG_CULPRIT_RANKS")
    .option("--exit-on-stall", "exit with 1 at the first stall")
    .option("--rounds <n>", "stop after this many rounds of text dumps", wholeNumber)
    .option("--dump-when-unhealthy", "have torchcomms workers write their dumps once one reports being unhealthy")
    .option("--handler <file>", "a JavaScript module with more dumps; may repeat", repeated)
    .option("--json", "print each stall's verdict as one line of JSON")
    .addHelpText(
      "after",
      examples(
        "diag flight watch --store node0:29500 --out watch --stall 60 --exit-on-stall",
        "diag flight watch --dumps all --on-stall 'notify \"$DIAG_SUMMARY\"'",
      ),
    )
    .action((flags: WatchFlags) => watch(flags, host));
}

async function watch(flags: WatchFlags, host: Host): Promise<void> {
  const { formatWatchEvent, watchJob } = await import("@diag/flight-recorder");
  let hasConnected = false;
  const onEvent = (event: WatchEvent): void => {
    hasConnected ||= event.kind === "connected";
    if (event.kind === "stall") {
      const { analysis, bundlePath } = event;
      host.print(flags.json ? JSON.stringify({ ...analysis, bundlePath }) : formatWatchEvent(event, host.text));
      host.markFinding();
    } else {
      host.log(`${new Date().toTimeString().slice(0, 8)} ${formatWatchEvent(event)}`);
    }
  };
  await watchJob({
    ...connectOptions(flags, host),
    outDir: flags.out,
    intervalMs: flags.interval,
    dumps: flags.dumps?.includes("all") ? "all" : flags.dumps?.filter((name) => name !== "none"),
    keep: flags.keep,
    stallMs: flags.stall,
    command: flags.onStall,
    stopOnStall: flags.exitOnStall,
    rounds: flags.rounds,
    handlers: await allHandlers(flags.handler, { dumpWhenUnhealthy: flags.dumpWhenUnhealthy }),
    onEvent,
  }).catch((error: unknown) => {
    // Ctrl-C is how a watch is meant to end.
    if (error !== host.task.signal.reason) throw error;
  });
  if (!hasConnected && !host.task.signal.aborted)
    throw new DiagError("no_worker_answered", "the job was never read, so nothing was watched");
}
