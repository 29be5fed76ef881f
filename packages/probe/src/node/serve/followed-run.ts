import { setTimeout } from "node:timers/promises";
import { isDiagError } from "@diag/calls";
import type { StepDigest } from "../../analyse/steps/digest.ts";
import { indexOf, overviewOf, startingStep } from "../../analyse/steps/overview.ts";
import { listSteps } from "../../formats/run/run.ts";
import { listRecords } from "../../formats/run/step-records.ts";
import type { MergedStep } from "../../model/merged-step.ts";
import { newestSteps, RANGES_FOLDER, type StepLocation, stepId } from "../../model/run-layout.ts";
import type { Store } from "../../model/store.ts";
import type { Overview, RunIndex } from "../../model/viewer-data.ts";
import { judgeStep } from "../../rules/judge-step.ts";
import { lateRanks } from "../../rules/silent-ranks.ts";
import { verdictOf } from "../../rules/verdict.ts";
import type { StepReader } from "../../step-reader.ts";
import { encodingReader } from "../write/encode-pending.ts";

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

interface KnownStep {
  readonly listing: string;
  readonly stems: string;
  /** When its last record arrived. */
  readonly quietSinceMs: number;
  readonly digest: StepDigest;
}

/** A run that may still grow. Single steps are read on request, and the whole in the background for its charts. */
export class FollowedRun {
  readonly store: Store;
  readonly #reader: StepReader;
  readonly #signal: AbortSignal;
  readonly #known = new Map<string, KnownStep>();
  /** The steps that were there before we looked, so that only the writers' clocks say how old they are. */
  #foundSteps: ReadonlySet<string> | undefined;
  #lateSteps: ReadonlySet<string> = new Set();
  /** How many range notes there were when a step's refused tensors were last tried. */
  readonly #triedWith = new Map<string, number>();
  #locations: StepLocation[] = [];
  #revision = 0;
  #nextOlder = 0;
  #quietUntilMs = 0;
  #overview: { value: Overview; revision: number; staleAtMs: number } | undefined;

  constructor(store: Store, signal: AbortSignal) {
    this.store = store;
    this.#signal = signal;
    this.#reader = encodingReader(store, { signal });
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
    return indexOf(this.store.name, this.#locations, start, this.#overview?.revision ?? 0);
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
    const late = this.#locations.filter((location) => this.#lateSteps.has(stepId(location)));
    for (const location of new Set([...late, ...newestSteps(this.#locations), ...older])) {
      await this.#giveWay();
      await this.#refresh(location);
    }

    const endMs = performance.now() + READING_SLICE_MS;
    for (const location of this.#locations.filter((one) => !this.#known.has(stepId(one)))) {
      if (performance.now() > endMs) return true;
      await this.#giveWay();
      await this.#refresh(location);
    }
    await this.#retryRefused();
    return false;
  }

  /** The newest steps are encoded first, so exploded values may have been met before their key had a range. */
  async #retryRefused(): Promise<void> {
    const refused = this.#locations.filter((location) =>
      this.#known.get(stepId(location))?.digest.warnings.some(({ code }) => code === "not_encoded"),
    );
    const notes = refused.length > 0 ? (await this.store.list(RANGES_FOLDER)).files.length : 0;
    const endMs = performance.now() + READING_SLICE_MS;
    for (const location of refused.filter((one) => (this.#triedWith.get(stepId(one)) ?? 0) < notes)) {
      if (performance.now() > endMs) return;
      this.#triedWith.set(stepId(location), notes);
      for (const files of await listRecords(this.store, location)) if (files.pending) await this.#reader.encode(files);
      await this.#refresh(location);
    }
  }

  async #giveWay(): Promise<void> {
    const leftMs = this.#quietUntilMs - performance.now();
    if (leftMs > 0) await setTimeout(leftMs, undefined, { signal: this.#signal });
  }

  async #listSteps(): Promise<void> {
    const before = this.#locations.map(stepId).join();
    this.#locations = await listSteps(this.store);
    this.#foundSteps ??= new Set(this.#locations.map(stepId));
    if (this.#locations.map(stepId).join() !== before) this.#revision++;
  }

  async #refresh(location: StepLocation): Promise<StepDigest> {
    const [id, listedAtMs] = [stepId(location), Date.now()];
    const listed = await listRecords(this.store, location);
    const stems = listed.map(({ stem }) => stem).join();
    const listing = listed.map(({ stem, pending, siblings }) => `${stem} ${pending} ${siblings.size}`).join();
    const known = this.#known.get(id);
    if (known?.listing === listing) {
      if (!this.#lateSteps.has(id)) return known.digest;
      return this.#keep(id, { ...known, digest: { ...known.digest, quietMs: listedAtMs - known.quietSinceMs } });
    }
    const { merged, sighting } = await this.#reader.sight(location, listed);
    const wasThere = !known && this.#foundSteps?.has(id);
    const quietSinceMs = known?.stems === stems ? known.quietSinceMs : listedAtMs - (wasThere ? sighting.quietMs : 0);
    const digest = judgeStep(merged, { ...sighting, quietMs: listedAtMs - quietSinceMs });
    return this.#keep(id, { listing, stems, quietSinceMs, digest });
  }

  #keep(id: string, step: KnownStep): StepDigest {
    this.#known.set(id, step);
    this.#revision++;
    return step.digest;
  }

  #digests(): StepDigest[] {
    return this.#locations.flatMap((location) => this.#known.get(stepId(location))?.digest ?? []);
  }

  #updateOverview(): Overview {
    const startMs = performance.now();
    if (this.#overview && (this.#overview.revision === this.#revision || startMs < this.#overview.staleAtMs))
      return this.#overview.value;
    const digests = this.#digests();
    const unreadSteps = this.#locations.length - digests.length;
    const value = overviewOf(digests, verdictOf(digests, { unreadSteps, isFollowed: true }), unreadSteps);
    this.#lateSteps = new Set(lateRanks(digests).map(({ digest }) => stepId(digest)));
    this.#overview = {
      value,
      revision: this.#revision,
      staleAtMs: startMs + (performance.now() - startMs) / OVERVIEW_TIME_SHARE,
    };
    return value;
  }
}
