import { createPacer, DiagError, isDiagError, messageOf } from "@diag/calls";
import type { Stall, WatchEvent } from "../../model/watch-event.ts";
import { nameDuration, nameRanks } from "../../model/wording.ts";
import { type Handler, openLiveJob } from "../handlers/handler.ts";
import type { JobConnection } from "../live/job-connection.ts";
import { type Sightings, toEvidence } from "../live/live-evidence.ts";
import { judgeSightings } from "../live/observe-job.ts";
import { sampleDumps } from "../live/sample-dumps.ts";
import { pause } from "../live/timing.ts";
import type { DumpFolder } from "./dump-folder.ts";
import { saveBundle } from "./save-bundle.ts";
import { runStallCommand } from "./stall-command.ts";
import type { StallDetector } from "./stall-detector.ts";

export interface WatchPlan {
  readonly connection: JobConnection;
  readonly folder: DumpFolder;
  readonly detector: StallDetector;
  readonly command: string | undefined;
  readonly report: (event: WatchEvent) => void;
  readonly signal: AbortSignal;
}

/** The two loops of a watch. They run side by side, so that a slow dump cannot delay the warning of a stall. */
export class Watcher {
  readonly stalls: Stall[] = [];
  private state: "unreachable" | "moving" | "stalled" = "unreachable";
  private readonly problems = new Map<string, string>();
  private readonly plan: WatchPlan;

  constructor(plan: WatchPlan) {
    this.plan = plan;
  }

  /** One dump that fails does not stop the others. `finish` ends it between two rounds. */
  async writeDumps(
    dumps: readonly NonNullable<Handler["dump"]>[],
    intervalMs: number,
    rounds: number,
    finish: AbortSignal,
  ): Promise<void> {
    const { connection, folder, report, signal } = this.plan;
    const job = openLiveJob(connection, true, signal);
    for (let round = 1; !finish.aborted; round++) {
      const startMs = performance.now();
      for (const dump of dumps) {
        await this.attempt(`The ${dump.name} dump failed`, async () => {
          const text = await dump.create(job);
          if (typeof text === "string")
            report({ kind: "dump", name: dump.name, path: await folder.writeTextDump(dump.name, text) });
        });
      }
      if (round >= rounds) return;
      await pause(startMs + intervalMs - performance.now(), finish).catch(() => undefined);
    }
  }

  /** Ends at the first stall if `stopOnStall`. `finish` ends it between two polls, never amid a bundle. */
  async followProgress(stopOnStall: boolean, finish: AbortSignal): Promise<void> {
    const { detector } = this.plan;
    while (!finish.aborted) {
      const startMs = performance.now();
      if (!(await this.attempt("The job cannot be read", () => this.poll()))) this.state = "unreachable";
      if (stopOnStall && this.stalls.length > 0) return;
      await pause(startMs + detector.pollMs - performance.now(), finish).catch(() => undefined);
    }
  }

  private async poll(): Promise<void> {
    const { connection, detector, report, signal } = this.plan;
    const roster = await connection.roster(signal);
    const askedAtMs = performance.now();
    const samples = await sampleDumps(connection, roster.workers, roster.workers.length, { signal });
    // This throws when no worker answers: a job that has ended is not one that has stalled.
    toEvidence({ roster, samples, moved: new Set(), stillForMs: 0, stacks: [] });
    this.note("The store is lost, and the workers that it last listed are watched", roster.storeError);
    const still = detector.update(samples, askedAtMs, performance.now());
    if (this.state === "unreachable") this.announce(samples.length);
    const unread = samples.filter(({ mark }) => mark === undefined).map(({ rank }) => rank);
    this.note(
      "Not every rank is watched",
      unread.length > 0 ? new DiagError("unseen_ranks", `there is no whole dump of ${nameRanks(unread)}`) : undefined,
    );

    const sightings = still && { roster, samples, stacks: [], ...still };
    const judgement = (seen: Sightings): Promise<Stall["analysis"]> => judgeSightings(seen, createPacer(signal));
    // While some ranks move, the others have stalled only if they wait for a fault.
    const isStalled =
      sightings && (sightings.moved.size === 0 || (await judgement(sightings)).live?.progress === "stuck");
    if (!isStalled && this.state === "stalled") report({ kind: "resumed" });
    const isNew = isStalled && this.state !== "stalled";
    this.state = isStalled ? "stalled" : "moving";
    if (isNew) await this.handleStall(sightings);
  }

  private announce(worldSize: number): void {
    const { stallMs, jobTimeoutMs = Infinity } = this.plan.detector;
    this.plan.report({ kind: "connected", worldSize, stallMs });
    if (stallMs < jobTimeoutMs) return;
    const message = `The job times out after ${nameDuration(jobTimeoutMs)}, before a stall of ${nameDuration(stallMs)} is noticed. Choose a shorter --stall.`;
    this.plan.report({ kind: "problem", code: "stall_too_long", message });
  }

  private async handleStall(sightings: Sightings): Promise<void> {
    const { connection, folder, command, report, signal } = this.plan;
    const bundlePath = folder.bundlePath(new Date());
    let saved: Stall | undefined;
    await this.attempt("The evidence could not be saved", async () => {
      saved = { bundlePath, analysis: await saveBundle(connection, sightings, bundlePath, signal) };
      await folder.pruneBundles(bundlePath);
    });
    // A full disk must not silence the alarm.
    const stall = saved ?? { bundlePath: null, analysis: await judgeSightings(sightings, createPacer(signal)) };
    this.stalls.push(stall);
    report({ kind: "stall", ...stall });
    if (command === undefined) return;
    await this.attempt("The command could not be run", async () =>
      report({ kind: "command", ...(await runStallCommand(command, stall, signal)) }),
    );
  }

  private async attempt(what: string, work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
    } catch (error) {
      this.plan.signal.throwIfAborted();
      this.note(what, error);
      return false;
    }
    this.note(what, undefined);
    return true;
  }

  private note(what: string, error: unknown): void {
    if (error === undefined) {
      this.problems.delete(what);
      return;
    }
    const message = `${what}: ${messageOf(error)}`;
    if (this.problems.get(what) === message) return;
    this.problems.set(what, message);
    this.plan.report({ kind: "problem", code: isDiagError(error) ? error.code : "handler_failed", message });
  }
}
