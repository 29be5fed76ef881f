import { createPacer, type TaskOptions } from "@diag/calls";
import { distinctAscending, getOrSet, groupBy } from "@diag/stats";
import { Charts } from "./analyse/steps/charts.ts";
import type { StepDigest } from "./analyse/steps/digest.ts";
import { mergeStep } from "./analyse/steps/merge-step.ts";
import { abandonedAttempts } from "./analyse/steps/rollbacks.ts";
import { arrivalOf, type LogRow } from "./formats/log/log-file.ts";
import { NumberLogs } from "./formats/log/number-logs.ts";
import { listSteps } from "./formats/run/run.ts";
import { listRecords } from "./formats/run/step-records.ts";
import { LayoutBook } from "./model/layout-book.ts";
import type { MergedStep } from "./model/merged-step.ts";
import { PHASES, type Phase } from "./model/record.ts";
import type { RunCheck } from "./model/results.ts";
import { type StepLocation, stepId } from "./model/run-layout.ts";
import type { Reading, Save } from "./model/save.ts";
import type { Overview } from "./model/viewer-data.ts";
import { type VerdictOptions, verdictOf } from "./rules/verdict.ts";
import type { StepReader } from "./step-reader.ts";
import { judgeRecords, type KnownStep, type Stop, Track } from "./track.ts";

// A step that grows after it was judged makes the judge start over. Where that is costly, the newest steps wait.
const HOLD_BACK = { fromSteps: 2000, forMs: 2000 };
const STEPS_PER_PROGRESS = 256;

export interface SurveyOptions extends TaskOptions {
  readonly ignoreKeys?: readonly string[];
  readonly withCharts?: boolean;
}

export interface JudgeOptions extends VerdictOptions {
  /** Leaves out the steps past these. */
  readonly horizon?: ReadonlyMap<Phase, number>;
}

/** What is known of a run that may still grow. Each judgement reads only what is new since the last. */
export class Survey {
  readonly reader: StepReader;
  readonly book: LayoutBook;
  /** The steps that have a folder. */
  locations: StepLocation[] = [];
  /** Changes whenever the run is seen to. */
  revision = 0;
  /** After a judgement: the steps that time alone may settle, by `stepId`. */
  waitingSteps: ReadonlySet<string> = new Set();
  readonly #options: SurveyOptions;
  readonly #pace: () => Promise<void>;
  readonly #logs: NumberLogs;
  readonly #known = new Map<string, KnownStep & { listing: string; stems: string }>();
  /** The steps that were there before we looked, so that only the writers' clocks say how old they are. */
  #foundSteps: ReadonlySet<string> | undefined;
  /** By the attempt's number, with 0 for the live one, and the phase. */
  #tracks = new Map<string, Track>();
  #abandoned: ReadonlySet<Save> = new Set();

  constructor(reader: StepReader, options: SurveyOptions) {
    this.reader = reader;
    this.book = new LayoutBook(options.ignoreKeys);
    this.#options = options;
    this.#pace = createPacer(options.signal);
    this.#logs = new NumberLogs(reader.store, this.book);
  }

  get digests(): StepDigest[] {
    return this.locations.flatMap((location) => this.digestOf(location) ?? []);
  }

  /** Those that the last judgement did not find to be wholly abandoned. */
  get liveDigests(): StepDigest[] {
    return this.digests.filter(({ readings }) => !readings.every((reading) => this.#abandoned.has(reading)));
  }

  /** The steps in folders and in logs, ascending. */
  stepsOf(phase: Phase): number[] {
    const inFolders = this.locations.filter((one) => one.phase === phase).map(({ step }) => step);
    return distinctAscending([...inFolders, ...this.loggedSteps(phase)]);
  }

  loggedSteps(phase: Phase): number[] {
    return distinctAscending(this.#logs.rows.filter((row) => row.phase === phase).map(({ step }) => step));
  }

  digestOf(location: StepLocation): StepDigest | undefined {
    return this.#known.get(stepId(location))?.digest;
  }

  async listFolders(): Promise<void> {
    const before = this.locations.map(stepId).join();
    this.locations = await listSteps(this.reader.store);
    this.#foundSteps ??= new Set(this.locations.map(stepId));
    if (this.locations.map(stepId).join() !== before) this.revision++;
  }

  async readLogs(): Promise<void> {
    const hasGrown = await this.#logs.refresh((done, total) => {
      this.#options.onProgress?.({ label: "Reading logs", done, total });
      return this.#pace();
    });
    if (hasGrown) this.revision++;
  }

  /** Reads a step's records, unless they are as they were. `onRead` is then given them, without the logs' saves. */
  async readFolder(location: StepLocation, onRead?: (merged: MergedStep) => Promise<void>): Promise<StepDigest> {
    const [id, listed] = [stepId(location), await listRecords(this.reader.store, location)];
    const stems = listed.map(({ stem }) => stem).join();
    const listing = listed.map(({ stem, pending, siblings }) => `${stem} ${pending} ${siblings.size}`).join();
    const known = this.#known.get(id);
    if (known?.listing === listing) return known.digest;

    const { found, sighting } = await this.reader.sight(listed);
    await onRead?.(mergeStep(location, found));
    const digest = judgeRecords(location, found, this.book, sighting);
    const savedAtMs = digest.readings.reduce((latest, { writtenAtMs }) => Math.max(latest, writtenAtMs), 0);
    const wasThere = !known && this.#foundSteps?.has(id);
    const arrivedAtMs = known?.stems === stems ? known.arrivedAtMs : wasThere ? arrivalOf(savedAtMs) : Date.now();
    this.#known.set(id, { digest, listing, stems, arrivedAtMs, serial: ++this.revision });
    return digest;
  }

  /** One step with all its saves, of any attempt. */
  async readStep(phase: Phase, step: number): Promise<MergedStep | undefined> {
    const location = this.locations.find((one) => one.phase === phase && one.step === step);
    const rows = this.#logs.rowsAt(phase, step);
    if (!location && rows.length === 0) return undefined;
    const { found } = await this.reader.sight(location ? await listRecords(this.reader.store, location) : []);
    const logged = await this.#logs.recordsOf(rows, true);
    const all = { records: [...found.records, ...logged.records], warnings: [...found.warnings, ...logged.warnings] };
    return mergeStep({ phase, step, folders: [] }, all);
  }

  async judge(options: JudgeOptions): Promise<RunCheck> {
    const saves: (Reading | LogRow)[] = [...this.digests.flatMap(({ readings }) => readings), ...this.#logs.rows];
    const abandoned = abandonedAttempts(saves, this.#logs.resumes);
    this.#abandoned = new Set(abandoned.flat());
    const attempts = [saves.filter((save) => !this.#abandoned.has(save)), ...abandoned];
    const [earlier, waiting] = [this.#tracks, new Set<string>()];
    this.#tracks = new Map();
    const tracks: Track[][] = attempts.map(() => []);
    for (const [nth, own] of attempts.entries()) {
      for (const phase of PHASES) {
        const stops = this.#stopsOf(phase, own, nth === 0).filter(
          ({ step }) => step <= (options.horizon?.get(phase) ?? Infinity),
        );
        if (options.isFollowed) for (const { step } of holdBack(stops)) waiting.add(stepId({ phase, step }));
        if (stops.length === 0) continue;
        const track = await this.#advance(earlier.get(`${nth} ${phase}`), phase, stops, nth === 0);
        this.#tracks.set(`${nth} ${phase}`, track);
        tracks[nth]?.push(track);
      }
    }
    const [live = [], ...others] = tracks.map((own) => own.map(({ judge }) => judge));
    const omissions = [
      ...this.digests,
      ...this.#logs.omissions(),
      ...tracks.flat().flatMap((track) => track.omissions),
    ];
    const { check, undecided } = verdictOf({ live, abandoned: others, omissions }, options);
    this.waitingSteps = new Set([...waiting, ...undecided.map(stepId)]);
    return check;
  }

  /** The charts of the live attempt, as of the last judgement. */
  overview(verdict: RunCheck, unread = 0): Overview {
    const phases = PHASES.flatMap((phase) => {
      const charts = this.#tracks.get(`0 ${phase}`)?.charts;
      return charts ? [[phase, charts.overview(verdict.findings.filter((finding) => finding.phase === phase))]] : [];
    });
    return { phases: Object.fromEntries(phases), verdict, unread };
  }

  #stopsOf(phase: Phase, saves: readonly (Reading | LogRow)[], isLive: boolean): Stop[] {
    const byStep: Map<number, Stop["saves"]> = groupBy(
      saves.filter((save) => save.phase === phase),
      ({ step }) => step,
    );
    // A step whose records are all unreadable is still a step. A folder without any, such as "checkpoint-500", is none.
    const unreadable = isLive
      ? this.digests.filter((one) => one.phase === phase && one.listedRanks.length > one.ranks.length)
      : [];
    for (const { step } of unreadable) getOrSet(byStep, step, () => []);
    return [...byStep]
      .sort(([a], [b]) => a - b)
      .map(([step, own]) => ({ step, saves: own, known: this.#known.get(stepId({ phase, step })) }));
  }

  async #advance(earlier: Track | undefined, phase: Phase, stops: readonly Stop[], isLive: boolean): Promise<Track> {
    const charts = isLive && this.#options.withCharts ? new Charts() : undefined;
    const track = earlier?.leadsTo(stops) ? earlier : new Track(phase, this.#logs, this.book, charts);
    track.judge.course.resumeSteps = this.#logs.resumes.map(({ step }) => step);
    for (const stop of stops.slice(track.judge.steps)) {
      if (track.judge.steps % STEPS_PER_PROGRESS === 0)
        this.#options.onProgress?.({ label: "Checking", done: track.judge.steps, total: stops.length });
      await this.#pace();
      await track.visit(stop);
    }
    return track;
  }
}

/** Takes the newest stops off a long list, and gives them. */
function holdBack(stops: Stop[]): Stop[] {
  const sinceMs = Date.now() - HOLD_BACK.forMs;
  const isSettled = ({ saves, known }: Stop): boolean =>
    (known?.arrivedAtMs ?? 0) < sinceMs && saves.every((save) => !("form" in save) || save.arrivedAtMs < sinceMs);
  return stops.splice(Math.max(HOLD_BACK.fromSteps, stops.findLastIndex(isSettled) + 1));
}
