import { setTimeout } from "node:timers/promises";
import { isDiagError } from "@diag/calls";
import { indexOf } from "../../analyse/steps/run-index.ts";
import { listRecords } from "../../formats/run/step-records.ts";
import type { MergedStep } from "../../model/merged-step.ts";
import { PHASES } from "../../model/record.ts";
import { newestSteps, RANGES_FOLDER, stepId } from "../../model/run-layout.ts";
import type { Store } from "../../model/store.ts";
import type { Overview, RunIndex } from "../../model/viewer-data.ts";
import { Survey } from "../../survey.ts";
import { encodingReader } from "../write/encode-pending.ts";

const PAUSE_MS = 1000;
// Reading in the background waits this long for a page that is loading, whose browser may share our CPUs.
const PAGE_LOAD_MS = 1000;
// New steps are looked for this often, even while a long run is being read for the first time.
const READING_SLICE_MS = 2000;
// The newest steps are looked at in every round, and the others in turn.
const OLDER_STEPS_PER_ROUND = 50;
const STEPS_SEARCHED_FOR_PICTURES = 20;
// Making an overview takes about this share of the server's time, but for the first of a long run.
const OVERVIEW_TIME_SHARE = 0.1;
const MAX_OVERVIEW_PAUSE_MS = 20_000;

/** A run that may still grow. Single steps are read on request, and the whole in the background for its charts. */
export class FollowedRun {
  readonly store: Store;
  readonly #survey: Survey;
  readonly #signal: AbortSignal;
  /** How many range notes there were when a step's refused tensors were last tried. */
  readonly #triedWith = new Map<string, number>();
  #nextOlder = 0;
  #quietUntilMs = 0;
  #overview: Promise<Overview> | undefined;
  /** The survey's revision that the overview shows, how many overviews have been made, and when the next may be. */
  #made = { from: -1, count: 0, staleAtMs: 0 };
  /** The survey is changed and judged by one task at a time. */
  #queue: Promise<unknown> = Promise.resolve();

  constructor(store: Store, signal: AbortSignal) {
    this.store = store;
    this.#signal = signal;
    this.#survey = new Survey(encodingReader(store, { signal }), { signal, withCharts: true });
  }

  /** The steps as last seen. With `fresh`, they are listed anew, and a step with pictures is sought to start at. */
  async index(fresh: boolean): Promise<RunIndex> {
    const survey = this.#survey;
    if (fresh) {
      this.#quietUntilMs = performance.now() + PAGE_LOAD_MS;
      await this.#list();
      const newestFirst = survey.locations.filter(({ phase }) => phase === survey.locations[0]?.phase).toReversed();
      for (const location of newestFirst.slice(0, STEPS_SEARCHED_FOR_PICTURES))
        if ((await survey.readFolder(location)).hasMedia) break;
    } else this.overview().catch(() => undefined);
    // New steps are shown at once, even while a long run's overview waits for its turn.
    const revision = this.#made.count + survey.revision;
    return indexOf(this.store.name, (phase) => survey.stepsOf(phase), survey.liveDigests, revision);
  }

  overview(): Promise<Overview> {
    const { revision, waitingSteps } = this.#survey;
    const isCurrent = this.#made.from === revision && waitingSteps.size === 0;
    if (this.#overview && (isCurrent || performance.now() < this.#made.staleAtMs)) return this.#overview;
    this.#made.staleAtMs = Infinity;
    this.#overview = this.#inTurn(() => this.#makeOverview());
    return this.#overview;
  }

  async step(name: string, step: number): Promise<MergedStep | undefined> {
    const phase = PHASES.find((one) => one === name);
    return phase && this.#survey.readStep(phase, step);
  }

  /** Keeps the steps and their digests up to date, until the signal aborts. */
  async follow(): Promise<void> {
    for (let isBehind = false; ; ) {
      if (!isBehind) await setTimeout(PAUSE_MS, undefined, { signal: this.#signal });
      // A bucket that is out of reach may be back in the next round.
      isBehind = await this.#round().catch((error: unknown) => (isDiagError(error) ? false : Promise.reject(error)));
    }
  }

  /** Gives true if steps remain that were never read. */
  async #round(): Promise<boolean> {
    await this.#giveWay();
    await this.#list();
    const older = this.#survey.locations.slice(this.#nextOlder, this.#nextOlder + OLDER_STEPS_PER_ROUND);
    this.#nextOlder = older.length < OLDER_STEPS_PER_ROUND ? 0 : this.#nextOlder + older.length;
    const late = this.#survey.locations.filter((location) => this.#survey.waitingSteps.has(stepId(location)));
    for (const location of new Set([...late, ...newestSteps(this.#survey.locations), ...older])) {
      await this.#giveWay();
      await this.#survey.readFolder(location);
    }

    const endMs = performance.now() + READING_SLICE_MS;
    for (const location of this.#survey.locations.filter((one) => !this.#survey.digestOf(one))) {
      if (performance.now() > endMs) return true;
      await this.#giveWay();
      await this.#survey.readFolder(location);
    }
    await this.#retryRefused();
    return false;
  }

  /** The newest steps are encoded first, so exploded values may have been met before their key had a range. */
  async #retryRefused(): Promise<void> {
    const refused = this.#survey.locations.filter((location) =>
      this.#survey.digestOf(location)?.warnings.some(({ code }) => code === "not_encoded"),
    );
    const notes = refused.length > 0 ? (await this.store.list(RANGES_FOLDER)).files.length : 0;
    const endMs = performance.now() + READING_SLICE_MS;
    for (const location of refused.filter((one) => (this.#triedWith.get(stepId(one)) ?? 0) < notes)) {
      if (performance.now() > endMs) return;
      this.#triedWith.set(stepId(location), notes);
      for (const files of await listRecords(this.store, location))
        if (files.pending) await this.#survey.reader.encode(files);
      await this.#survey.readFolder(location);
    }
  }

  async #giveWay(): Promise<void> {
    const leftMs = this.#quietUntilMs - performance.now();
    if (leftMs > 0) await setTimeout(leftMs, undefined, { signal: this.#signal });
  }

  async #list(): Promise<void> {
    await this.#survey.listFolders();
    // A page that loads must not wait for a long judgement, and the logs were read before that began.
    if (this.#made.staleAtMs < Infinity) await this.#inTurn(() => this.#survey.readLogs());
  }

  #inTurn<T>(task: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(task);
    this.#queue = result.catch(() => undefined);
    return result;
  }

  async #makeOverview(): Promise<Overview> {
    const [survey, startMs] = [this.#survey, performance.now()];
    const [from, unreadSteps] = [survey.revision, survey.locations.length - survey.digests.length];
    const done = { from: -1, count: this.#made.count + 1 };
    try {
      const overview = survey.overview(await survey.judge({ unreadSteps, isFollowed: true }), unreadSteps);
      done.from = from;
      return overview;
    } finally {
      const pauseMs = Math.min(MAX_OVERVIEW_PAUSE_MS, (performance.now() - startMs) / OVERVIEW_TIME_SHARE);
      this.#made = { ...done, staleAtMs: performance.now() + pauseMs };
    }
  }
}
