import { setTimeout } from "node:timers/promises";
import { isDiagError } from "@diag/errors";
import { digestStep, type StepDigest } from "../analyse/digest.ts";
import { overviewOf, startingStep } from "../analyse/overview.ts";
import type { MergedStep } from "../model/merged-step.ts";
import { newestSteps, type StepLocation, stepId } from "../model/run-layout.ts";
import type { Overview, RunIndex } from "../model/viewer-data.ts";
import { indexOf } from "../present/viewer-page.ts";
import { listSteps } from "../read/run.ts";
import { listRecords } from "../read/step-records.ts";
import { StepReader } from "../step-reader.ts";
import type { Store } from "../store/store.ts";

const PAUSE_MS = 1000;
// Reading in the background waits this long for a page that is loading, whose browser may share our CPUs.
const PAGE_LOAD_MS = 1000;
// New steps are looked for this often, even while a long run is being read for the first time.
const READING_SLICE_MS = 2000;
// The newest steps are looked at in every round, and the others in turn.
const OLDER_STEPS_PER_ROUND = 50;
const STEPS_SEARCHED_FOR_PICTURES = 20;
// Making an overview takes at most this share of the server's time.
const OVERVIEW_TIME_SHARE = 0.1;

/** A run that may still grow. Single steps are read on request, and the whole in the background for its charts. */
export class FollowedRun {
  readonly store: Store;
  readonly #reader: StepReader;
  readonly #signal: AbortSignal;
  readonly #known = new Map<string, { listing: string; digest: StepDigest }>();
  #locations: StepLocation[] = [];
  #revision = 0;
  #nextOlder = 0;
  #quietUntilMs = 0;
  #overview: { value: Overview; revision: number; staleAtMs: number } | undefined;

  constructor(store: Store, signal: AbortSignal) {
    this.store = store;
    this.#signal = signal;
    this.#reader = new StepReader(store, { signal });
  }

  /** The steps as last seen. With `fresh`, they are listed anew, and a step with pictures is sought to start at. */
  async index(fresh: boolean): Promise<RunIndex> {
    if (fresh) {
      this.#quietUntilMs = performance.now() + PAGE_LOAD_MS;
      await this.#listSteps();
    }
    const newestFirst = this.#locations.filter(({ phase }) => phase === this.#locations[0]?.phase).toReversed();
    for (const location of fresh ? newestFirst.slice(0, STEPS_SEARCHED_FOR_PICTURES) : []) {
      if ((await this.#refresh(location)).hasMedia) break;
    }
    this.#updateOverview();
    const start = startingStep(this.#digests()) ?? newestFirst[0] ?? null;
    return indexOf(this.store, this.#locations, start, this.#overview?.revision ?? 0);
  }

  overview(): Overview {
    return this.#updateOverview();
  }

  async step(phase: string, step: number): Promise<MergedStep | undefined> {
    const location = this.#locations.find((one) => one.phase === phase && one.step === step);
    return location && this.#reader.read(location);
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
    await this.#listSteps();
    const older = this.#locations.slice(this.#nextOlder, this.#nextOlder + OLDER_STEPS_PER_ROUND);
    this.#nextOlder = older.length < OLDER_STEPS_PER_ROUND ? 0 : this.#nextOlder + older.length;
    for (const location of [...newestSteps(this.#locations), ...older]) {
      await this.#giveWay();
      await this.#refresh(location);
    }

    const endMs = performance.now() + READING_SLICE_MS;
    for (const location of this.#locations.filter((one) => !this.#known.has(stepId(one)))) {
      if (performance.now() > endMs) return true;
      await this.#giveWay();
      await this.#refresh(location);
    }
    return false;
  }

  async #giveWay(): Promise<void> {
    const leftMs = this.#quietUntilMs - performance.now();
    if (leftMs > 0) await setTimeout(leftMs, undefined, { signal: this.#signal });
  }

  async #listSteps(): Promise<void> {
    const before = this.#locations.map(stepId).join();
    this.#locations = await listSteps(this.store);
    if (this.#locations.map(stepId).join() !== before) this.#revision++;
  }

  async #refresh(location: StepLocation): Promise<StepDigest> {
    const listed = await listRecords(this.store, location);
    const listing = listed.map(({ stem, pending }) => stem + (pending ? "*" : "")).join();
    const known = this.#known.get(stepId(location));
    if (known?.listing === listing) return known.digest;
    const digest = digestStep(await this.#reader.read(location, listed));
    this.#known.set(stepId(location), { listing, digest });
    this.#revision++;
    return digest;
  }

  #digests(): StepDigest[] {
    return this.#locations.flatMap((location) => this.#known.get(stepId(location))?.digest ?? []);
  }

  #updateOverview(): Overview {
    const startMs = performance.now();
    if (this.#overview && (this.#overview.revision === this.#revision || startMs < this.#overview.staleAtMs))
      return this.#overview.value;
    const digests = this.#digests();
    const value = overviewOf(digests, this.#locations.length - digests.length);
    this.#overview = {
      value,
      revision: this.#revision,
      staleAtMs: startMs + (performance.now() - startMs) / OVERVIEW_TIME_SHARE,
    };
    return value;
  }
}
