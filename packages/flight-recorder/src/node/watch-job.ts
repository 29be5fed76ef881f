import { DiagError, type OptionNames, optionWarnings, validate, type Warning } from "@diag/calls";
import * as z from "zod";
import type { Stall, WatchEvent } from "../model/watch-event.ts";
import { defaultHandlers } from "./default-handlers.ts";
import { checkHandlers, type Handler } from "./handlers/handler.ts";
import { CONNECT_OPTIONS, type ConnectOptions, durationSchema, JobConnection } from "./live/job-connection.ts";
import { within } from "./live/timing.ts";
import { DumpFolder } from "./watch/dump-folder.ts";
import { StallDetector } from "./watch/stall-detector.ts";
import { Watcher } from "./watch/watcher.ts";

/** The options of `watchJob`. */
export interface WatchOptions extends ConnectOptions {
  /** The folder for text dumps and evidence bundles. */
  readonly outDir: string;
  /** The time between text dumps. Default: one minute. */
  readonly intervalMs?: number | undefined;
  /**
   * Their names, or "all". Default: `stacks`, `fr_trace`, `torchcomms_health_check`, and those of your own handlers.
   */
  readonly dumps?: readonly string[] | "all" | undefined;
  /** How many files of each dump, and how many bundles, to keep. Default: 100. */
  readonly keep?: number | undefined;
  /**
   * How long without progress is a stall. Default: two minutes, or a third of the job's own timeout if that is less.
   */
  readonly stallMs?: number | undefined;
  /** A shell command to run at each stall, with `DIAG_BUNDLE`, `DIAG_CULPRIT_RANKS` and more in its environment. */
  readonly command?: string | undefined;
  /** End at the first stall. Default: false. */
  readonly stopOnStall?: boolean | undefined;
  /** End after this many rounds of text dumps. Default: never. */
  readonly rounds?: number | undefined;
  /** Default: `defaultHandlers()`. */
  readonly handlers?: readonly Handler[] | undefined;
  readonly onEvent?: ((event: WatchEvent) => void) | undefined;
}

// The built-in dumps that PyTorch's frontend does not write by default either.
const OPT_IN_DUMPS = ["verdict", "pyspy_dump", "wait_counters", "tcpstore", "torchcomms_fr_trace"];

// A round of dumps that is under way may delay the end by this much.
const LAST_ROUND_LIMIT_MS = 10_000;

const OPTIONS: OptionNames<WatchOptions> = {
  ...CONNECT_OPTIONS,
  outDir: true,
  intervalMs: true,
  dumps: true,
  keep: true,
  stallMs: true,
  command: true,
  stopOnStall: true,
  rounds: true,
  handlers: true,
  onEvent: true,
};

const optionsSchema = z.object({
  outDir: z.string().min(1),
  intervalMs: durationSchema.default(60_000),
  dumps: z.union([z.array(z.string()), z.literal("all")]).optional(),
  keep: z.int().min(1).default(100),
  stallMs: durationSchema.optional(),
  command: z.string().min(1).optional(),
  stopOnStall: z.boolean().default(false),
  rounds: z.int().min(1).optional(),
});

/**
 * Writes periodic text dumps of a running job, and saves an evidence bundle each time its progress stops. It carries
 * on while the job is unreachable, and ends only through `stopOnStall`, `rounds` or `signal`.
 *
 * @example
 * const { stalls } = await watchJob({ store: "node0:29500", outDir: "watch", stallMs: 60_000, stopOnStall: true });
 * console.log(stalls[0]?.analysis.summary);
 */
export async function watchJob(options: WatchOptions): Promise<{
  /** Each time that the job stood still, oldest first. */
  stalls: Stall[];
  /** Doubts about the options. Later problems go to `onEvent`. */
  warnings: Warning[];
}> {
  const {
    outDir,
    intervalMs,
    dumps,
    keep,
    stallMs,
    command,
    stopOnStall,
    rounds = Infinity,
  } = validate(optionsSchema, options, "watchJob", "invalid_option");
  const { handlers = defaultHandlers(), onEvent: report = () => {} } = options;
  checkHandlers(handlers, "watchJob");
  const chosen = chooseDumps(handlers, dumps);
  const connection = new JobConnection(options, "watchJob");
  const folder = new DumpFolder(outDir, keep);
  await folder.create();

  const [stop, finish] = [new AbortController(), new AbortController()];
  const signal = AbortSignal.any([stop.signal, ...(options.signal ? [options.signal] : [])]);
  const finishSignal = AbortSignal.any([finish.signal, signal]);
  const watcher = new Watcher({ connection, folder, detector: new StallDetector(stallMs), command, report, signal });
  const dumping = watcher.writeDumps(chosen, intervalMs, rounds, finishSignal).finally(() => finish.abort());
  const dumpingEnded = Promise.allSettled([dumping]);
  try {
    await watcher.followProgress(stopOnStall, finishSignal);
    finish.abort();
    await within(dumping, LAST_ROUND_LIMIT_MS, options.signal);
  } finally {
    stop.abort();
    await within(dumpingEnded, LAST_ROUND_LIMIT_MS);
  }
  return { stalls: watcher.stalls, warnings: optionWarnings("watchJob", options, OPTIONS) };
}

function chooseDumps(handlers: readonly Handler[], names: WatchOptions["dumps"]): NonNullable<Handler["dump"]>[] {
  const byName = new Map(handlers.flatMap(({ dump }) => (dump ? [[dump.name, dump] as const] : [])));
  const wanted =
    names === "all" ? byName.keys() : (names ?? [...byName.keys()].filter((name) => !OPT_IN_DUMPS.includes(name)));
  return [...new Set(wanted)].map((name) => {
    const dump = byName.get(name);
    if (!dump)
      throw new DiagError(
        "invalid_option",
        `there is no dump named "${name}"; choose from ${[...byName.keys()].join(", ")}`,
      );
    return dump;
  });
}
