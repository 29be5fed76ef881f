import { type OptionNames, optionWarnings, validate, type Warning } from "@diag/calls";
import * as z from "zod";
import { draftItems } from "../analyse/drafts/draft-entry.ts";
import { withLabels } from "../analyse/drafts/labels.ts";
import { mergeStep } from "../analyse/steps/merge-step.ts";
import { replaceableDocument } from "../formats/run/own-files.ts";
import { ensureRun } from "../formats/run/run.ts";
import { inputOf, type Probe, type ProbeTree } from "../formats/values.ts";
import { addCounts } from "../model/counts.ts";
import type { MergedStep } from "../model/merged-step.ts";
import type { ProbeInput } from "../model/probe-input.ts";
import {
  type Counts,
  countSchema,
  type Entry,
  type Phase,
  type PictureFormat,
  phaseSchema,
  pictureFormatSchema,
  pointerSchema,
  RECORD_FORMAT,
} from "../model/record.ts";
import { lastPointer, newId, newRecordStem, stepFolder } from "../model/run-layout.ts";
import type { Store } from "../model/store.ts";
import { openStore, STORE_OPTIONS, type StoreOptions } from "./store/open-store.ts";
import { LogAppender } from "./write/log-appender.ts";
import { RecordDraft } from "./write/record-draft.ts";

/** The options of `openRecorder`. */
export interface RecorderOptions extends StoreOptions {
  /** Default: 0. */
  readonly rank?: number | undefined;
  /** How many ranks record, so that one which never does is seen to be silent. */
  readonly worldSize?: number | undefined;
  /** `endStep` saves the steps that are a multiple of this. Default: 1000. */
  readonly interval?: number | undefined;
  /** Default: "jpg". */
  readonly format?: PictureFormat | undefined;
  /** Starts the name of each step's folder. Default: "step". */
  readonly namePrefix?: string | undefined;
  /** Stands in file names in place of the key. Files still never collide. */
  readonly filePrefix?: string | undefined;
}

type ProbeValues = Readonly<Record<string, ProbeTree | Probe>>;

/** Records one rank's values. Each call that saves gives this rank's part of the step, with its log values. */
export interface Recorder {
  /** About the options. */
  readonly warnings: readonly Warning[];
  /** Copies values for the next save, as `<prefix>_<key>`. A key's new value replaces its last; its counts add up. */
  register(values: ProbeValues, prefix?: string): void;
  /** Whether `endStep` would save this step: a way to skip making samples that nobody will see. */
  isDue(step: number): boolean;
  /** Ends a training step, and saves what is registered if the step is due. A NaN or Inf is saved in any case. */
  endStep(step: number): Promise<MergedStep | undefined>;
  /** Ends a pass of evaluation or testing, and saves what is registered. `last` also points "step-last" at it. */
  endPass(phase: "eval" | "test", step: number, options?: { last?: boolean }): Promise<MergedStep>;
  /** Saves values at once, whatever the interval. What is registered stays. */
  save(step: number, values: ProbeValues, phase?: Phase): Promise<MergedStep>;
}

const DEFAULT_INTERVAL = 1000;

const optionsSchema = z.object({
  rank: countSchema.optional(),
  worldSize: countSchema.optional(),
  interval: z.int().min(1).optional(),
  format: pictureFormatSchema.optional(),
  namePrefix: z.string().optional(),
  filePrefix: z.string().optional(),
});
const placeSchema = z.object({ phase: phaseSchema, step: countSchema });

const OPTIONS: OptionNames<RecorderOptions> = {
  ...STORE_OPTIONS,
  rank: true,
  worldSize: true,
  interval: true,
  format: true,
  namePrefix: true,
  filePrefix: true,
};

/**
 * Opens a run for one rank to record in, and creates it if it is absent. Ranks need no barrier: each writes only
 * its own files. A value that cannot be shown rejects with a `DiagError`, and nothing of that save is written.
 *
 * @example
 * const recorder = await openRecorder("runs/fox", { rank, interval: 100 });
 * recorder.register({ loss, samples: probe(batch, { kind: "image", labels: prompts }) });
 * await recorder.endStep(step);
 */
export async function openRecorder(run: string, options: RecorderOptions = {}): Promise<Recorder> {
  validate(optionsSchema, options, "openRecorder", "invalid_option");
  const store = await openStore(run, options, true);
  await ensureRun(store);
  return new RankRecorder(store, options);
}

let lastSaveMs = 0;

/** Two saves within a millisecond must still have an order. */
function nextSaveMs(): number {
  lastSaveMs = Math.max(Date.now(), lastSaveMs + 0.001);
  return lastSaveMs;
}

class RankRecorder implements Recorder {
  readonly warnings: readonly Warning[];
  readonly #store: Store;
  readonly #options: RecorderOptions;
  readonly #registered = new Map<string, ProbeInput>();
  readonly #categories = new Map<string, { counts: Counts; totals: Counts }>();
  readonly #writer = newId();
  /** Absent for a bucket, whose objects cannot grow. */
  readonly #log: LogAppender | undefined;
  /** Registered numbers that are NaN or Inf, and the first sound ones after them. They are saved even if no step is due. */
  readonly #alarms = new Map<string, ProbeInput>();
  readonly #nonFiniteKeys = new Set<string>();
  #lastStep = Infinity;

  constructor(store: Store, options: RecorderOptions) {
    this.warnings = optionWarnings("openRecorder", options, OPTIONS);
    this.#store = store;
    this.#options = options;
    this.#log = store.append && new LogAppender(store.append, options.rank ?? 0, this.#writer);
  }

  register(values: ProbeValues, prefix = ""): void {
    for (const input of this.#take(values, prefix)) {
      const { key, value, nonFinite } = input.facts;
      this.#registered.set(key, input);
      if (!this.#alarms.has(key) && (nonFinite || this.#nonFiniteKeys.delete(key)))
        this.#alarms.set(key, { facts: { key, value, nonFinite }, kind: "array", leaves: [] });
      if (nonFinite) this.#nonFiniteKeys.add(key);
    }
  }

  isDue(step: number): boolean {
    return step % (this.#options.interval ?? DEFAULT_INTERVAL) === 0;
  }

  async endStep(step: number): Promise<MergedStep | undefined> {
    validate(placeSchema, { phase: "train", step }, "the recorder", "invalid_option");
    const resumes = step < this.#lastStep ? [...this.#registered.keys()] : [];
    this.#lastStep = step;
    const note = { step, resumes, writtenAtMs: nextSaveMs() };
    const [saved] = await Promise.all([
      this.isDue(step) ? this.#saveRegistered("train", step) : this.#saveAlarms("train", step, new Map()),
      resumes.length > 0 && this.#log?.add("train", (encoder) => encoder.note(note)),
    ]);
    return saved;
  }

  async endPass(phase: "eval" | "test", step: number, { last = false } = {}): Promise<MergedStep> {
    const saved = await this.#saveRegistered(phase, step);
    if (last && !this.#options.rank) {
      const pointer = lastPointer(phase, this.#options.namePrefix);
      await replaceableDocument(this.#store, pointer, pointerSchema);
      await this.#store.write(pointer, JSON.stringify({ step }));
    }
    return saved;
  }

  async save(step: number, values: ProbeValues, phase: Phase = "train"): Promise<MergedStep> {
    return this.#write(phase, step, this.#take(values, ""));
  }

  #take(values: ProbeValues, prefix: string): ProbeInput[] {
    const inputs = Object.entries(values).map(([key, value]) => inputOf(prefix ? `${prefix}_${key}` : key, value));
    for (const { key, counts: added } of inputs.map(({ facts }) => facts)) {
      const { counts = [], totals = [] } = this.#categories.get(key) ?? {};
      if (added)
        this.#categories.set(key, {
          counts: addCounts([...counts, ...added]),
          totals: addCounts([...totals, ...added]),
        });
    }
    return inputs;
  }

  async #saveRegistered(phase: Phase, step: number): Promise<MergedStep> {
    const registered = new Map(this.#registered);
    this.#registered.clear();
    const [, saved] = await Promise.all([
      this.#saveAlarms(phase, step, registered),
      this.#write(phase, step, [...registered.values()]),
    ]);
    return saved;
  }

  /** Those that `alsoSaved` does not show already. */
  async #saveAlarms(phase: Phase, step: number, alsoSaved: ReadonlyMap<string, ProbeInput>): Promise<undefined> {
    const isShown = ({ facts }: ProbeInput): boolean =>
      alsoSaved.has(facts.key) && (!facts.nonFinite || !!alsoSaved.get(facts.key)?.facts.nonFinite);
    const inputs = [...this.#alarms.values()].filter((input) => !isShown(input));
    this.#alarms.clear();
    if (inputs.length > 0) await this.#write(phase, step, inputs, true);
  }

  async #write(phase: Phase, step: number, inputs: readonly ProbeInput[], unscheduled?: true): Promise<MergedStep> {
    validate(placeSchema, { phase, step }, "the recorder", "invalid_option");
    const { rank = 0, worldSize, format = "jpg", namePrefix, filePrefix, signal } = this.#options;
    const facts = { rank, worldSize, writtenAtMs: nextSaveMs(), dropped: 0, writer: this.#writer, unscheduled };
    const counted = inputs.map((input) => ({ input, categories: this.#drawCounts(input) }));

    const [folder, stem] = [stepFolder(phase, step, namePrefix), newRecordStem(rank)];
    const drafting = new RecordDraft({ store: this.#store, folder, stem, format, filePrefix, signal });
    const entries: Entry[] = [];
    for (const { input, categories } of counted) {
      const subject = `"${input.facts.key}"`;
      const items = withLabels(await draftItems(input, subject, false, drafting), input.labels, subject);
      entries.push({ ...input.facts, ...categories, items });
    }
    const log = entries.every(({ items }) => items.length === 0) ? this.#log : undefined;
    await log?.add(phase, (encoder) =>
      encoder.row(
        step,
        facts,
        entries.map(({ items: _, ...rest }) => rest),
      ),
    );
    const record = log ? { schema: RECORD_FORMAT, ...facts, entries } : await drafting.commit(facts, entries);
    return mergeStep(
      { phase, step, folders: [folder] },
      { records: [{ folder, stem, record }], warnings: drafting.warnings },
    );
  }

  /** A key's counts since it was last saved, which then start again. */
  #drawCounts({ facts }: ProbeInput): Pick<Entry, "counts" | "totals"> {
    const categories = facts.counts && this.#categories.get(facts.key);
    if (categories) this.#categories.set(facts.key, { ...categories, counts: [] });
    return categories ?? {};
  }
}
