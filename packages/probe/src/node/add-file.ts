import { type OptionNames, optionWarnings, validate } from "@diag/calls";
import { onlyFile } from "@diag/io";
import { withPaths } from "@diag/io/node";
import { denseBytes, isTensorZip } from "@diag/tensor-files";
import * as z from "zod";
import { draftItems } from "../analyse/drafts/draft-entry.ts";
import { masksLayout } from "../analyse/drafts/draft-media.ts";
import { withLabels } from "../analyse/drafts/labels.ts";
import { chooseLayout } from "../analyse/pixels/layout.ts";
import { ensureRun } from "../formats/run/run.ts";
import { readTensorFile } from "../formats/tensor-file.ts";
import type { ProbeOptions } from "../formats/values.ts";
import type { ProbeInput } from "../model/probe-input.ts";
import {
  countSchema,
  kindSchema,
  type Phase,
  type PictureFormat,
  phaseSchema,
  pictureFormatSchema,
  rangeSchema,
} from "../model/record.ts";
import type { Added } from "../model/results.ts";
import { newRecordStem, stepFolder } from "../model/run-layout.ts";
import { openStore, STORE_OPTIONS, type StoreOptions } from "./store/open-store.ts";
import { RecordDraft } from "./write/record-draft.ts";

/** The options of `addFile`. */
export interface AddFileOptions extends StoreOptions, Pick<ProbeOptions, "layout" | "range" | "fps" | "caption"> {
  readonly key: string;
  readonly kind: "image" | "video" | "array";
  /** Default: 0. */
  readonly step?: number | undefined;
  /** Default: 0. */
  readonly rank?: number | undefined;
  /** Default: "train". */
  readonly phase?: Phase | undefined;
  /** Default: "jpg". */
  readonly format?: PictureFormat | undefined;
  /** One for all items, or one for each. */
  readonly labels?: readonly string[] | undefined;
  /** Which of the file's tensors. Default: its only one, or the one that is called as the key is. */
  readonly tensor?: string | undefined;
  /** Keep a copy of the tensor, so that the viewer shows the value under the pointer. */
  readonly keepRaw?: boolean | undefined;
}

const optionsSchema = z.object({
  key: z.string().min(1),
  kind: kindSchema,
  step: countSchema.default(0),
  rank: countSchema.default(0),
  phase: phaseSchema.default("train"),
  format: pictureFormatSchema.default("jpg"),
  labels: z.array(z.string()).default([]),
  layout: z.string().optional(),
  range: rangeSchema.optional(),
  fps: z.number().min(0.001).max(1000).optional(),
  caption: z.string().optional(),
  tensor: z.string().optional(),
  keepRaw: z.boolean().optional(),
});

const OPTIONS: OptionNames<AddFileOptions> = {
  ...STORE_OPTIONS,
  key: true,
  kind: true,
  step: true,
  rank: true,
  phase: true,
  format: true,
  labels: true,
  tensor: true,
  keepRaw: true,
  layout: true,
  range: true,
  fps: true,
  caption: true,
};

/**
 * Adds a tensor from a torch.save, safetensors, npy or npz file to a run, which is created if it is absent.
 * Rejects with `ambiguous_layout` or `unknown_range` where it would have to guess, and then writes nothing.
 *
 * @example
 * const { files } = await addFile("runs/fox", "batch.pt", { key: "samples", kind: "image", step: 500 });
 */
export async function addFile(run: string, file: string, options: AddFileOptions): Promise<Added> {
  const { key, kind, step, rank, phase, format, labels, caption, ...rest } = validate(
    optionsSchema,
    options,
    "addFile",
    "invalid_option",
  );
  const tensor = await withPaths([file], { signal: options.signal, readsWhole: isTensorZip }, async ([input]) =>
    readTensorFile(onlyFile(input), rest.tensor, key),
  );
  const store = await openStore(run, options, true);
  const folder = stepFolder(phase, step);
  const drafting = new RecordDraft({ store, folder, stem: newRecordStem(rank), format, signal: options.signal });
  const rawFile = rest.keepRaw ? drafting.addFile(key, "raw", async () => denseBytes(tensor)) : undefined;

  const facts = { key, caption };
  const input: ProbeInput = {
    facts,
    kind,
    leaves: [{ path: [], tensor, rawFile }],
    layout: rest.layout,
    range: rest.range,
    fps: rest.fps,
  };
  const items = withLabels(await draftItems(input, file, true, drafting), labels.length > 1 ? labels : labels[0], file);
  await ensureRun(store);
  await drafting.commit({ rank, writtenAtMs: Date.now(), dropped: 0, outOfOrder: true }, [{ ...facts, items }]);
  const media = items.find((item) => item.type !== "array");
  const layout = kind === "array" ? null : chooseLayout(tensor.shape, kind, rest.layout, file).layout;
  return {
    schema: { name: "diag.probe.added", version: 1 },
    files: items.map((item) => `${folder}/${item.file}`),
    layout: layout !== null && media?.classes && rest.layout === undefined ? masksLayout(layout) : layout,
    range: media?.range ?? null,
    nan: items.reduce((total, { nan }) => total + nan, 0),
    inf: items.reduce((total, { inf }) => total + inf, 0),
    warnings: [...optionWarnings("addFile", options, OPTIONS), ...drafting.warnings],
  };
}
