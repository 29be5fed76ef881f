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
} from "../model/record.ts";
import { lastPointer, newRecordStem, stepFolder } from "../model/run-layout.ts";
import type { Store } from "../model/store.ts";
import { openStore, STORE_OPTIONS, type StoreOptions } from "./store/open-store.ts";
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

export type ProbeValues = Readonly<Record<string, ProbeTree | Probe>>;

/** Records one rank's values. Each call that saves gives this rank's part of the step, with its log values. */
export interface Recorder {
  /** About the options. */
  readonly warnings: readonly Warning[];
  /** Copies values for the next save, as `<prefix>_<key>`. A key's new value replaces its last; its counts add up. */
  register(values: ProbeValues, prefix?: string): void;
  /** Whether `endStep` would save this step: a way to skip making samples that nobody will see. */
  isDue(step: number): boolean;
  /** Ends a training step, and saves what is registered if the step is due. */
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
  const store = await openStore(run, options);
  await ensureRun(store);
  return new RankRecorder(store, options);
}

class RankRecorder implements Recorder {
  readonly warnings: readonly Warning[];
  readonly #store: Store;
  readonly #options: RecorderOptions;
  readonly #registered = new Map<string, ProbeInput>();
  readonly #categories = new Map<string, { counts: Counts; totals: Counts }>();
  #writtenAtMs = 0;

  constructor(store: Store, options: RecorderOptions) {
    this.warnings = optionWarnings("openRecorder", options, OPTIONS);
    this.#store = store;
    this.#options = options;
  }

  register(values: ProbeValues, prefix = ""): void {
    for (const input of this.#take(values, prefix)) this.#registered.set(input.facts.key, input);
  }

  isDue(step: number): boolean {
    return step % (this.#options.interval ?? DEFAULT_INTERVAL) === 0;
  }

  async endStep(step: number): Promise<MergedStep | undefined> {
    return this.isDue(step) ? this.#saveRegistered("train", step) : undefined;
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

  #saveRegistered(phase: Phase, step: number): Promise<MergedStep> {
    const inputs = [...this.#registered.values()];
    this.#registered.clear();
    return this.#write(phase, step, inputs);
  }

  async #write(phase: Phase, step: number, inputs: readonly ProbeInput[]): Promise<MergedStep> {
    validate(placeSchema, { phase, step }, "the recorder", "invalid_option");
    const { rank = 0, worldSize, format = "jpg", namePrefix, filePrefix, signal } = this.#options;
    // Two saves within a millisecond must still have an order.
    this.#writtenAtMs = Math.max(Date.now(), this.#writtenAtMs + 1);
    const facts = { rank, worldSize, writtenAtMs: this.#writtenAtMs, dropped: 0 };
    const counted = inputs.map((input) => ({ input, categories: this.#drawCounts(input) }));

    const [folder, stem] = [stepFolder(phase, step, namePrefix), newRecordStem(rank)];
    const drafting = new RecordDraft({ store: this.#store, folder, stem, format, filePrefix, signal });
    const entries: Entry[] = [];
    for (const { input, categories } of counted) {
      const subject = `"${input.facts.key}"`;
      const items = withLabels(await draftItems(input, subject, false, drafting), input.labels, subject);
      entries.push({ ...input.facts, ...categories, items });
    }
    const record = await drafting.commit(facts, entries);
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
