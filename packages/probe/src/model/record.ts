import { jsonNumberSchema, schemaName } from "@diag/calls";
import { DTYPES } from "@diag/tensor-files";
import * as z from "zod";

export const RECORD_FORMAT = { name: "diag.probe.record", version: 1 } as const;
export const PENDING_FORMAT = { name: "diag.probe.pending", version: 1 } as const;

export const PHASES = ["train", "eval", "test"] as const;
export const phaseSchema = z.enum(PHASES);
export type Phase = z.infer<typeof phaseSchema>;

export const kindSchema = z.enum(["image", "video", "array"]);
export type Kind = z.infer<typeof kindSchema>;

export const pictureFormatSchema = z.enum(["jpg", "png", "webp"]);
export type PictureFormat = z.infer<typeof pictureFormatSchema>;

export const colormapSchema = z.enum(["viridis", "magma", "inferno", "plasma", "turbo", "gray"]);
export type Colormap = z.infer<typeof colormapSchema>;

export const countSchema = z.int().min(0);

export const rangeSchema = z
  .tuple([z.number(), z.number()])
  .refine(([low, high]) => low < high && Number.isFinite(high - low), "expected LOW below HIGH");
/** The values that black and white stand for. */
export type ValueRange = readonly [low: number, high: number];

/** JSON, where a number that JSON cannot hold is a string. */
export type Plain = null | boolean | number | string | readonly Plain[] | { readonly [key: string]: Plain };

export const MAX_NESTING = 64;
const plainSchema = z.custom<Plain>((value) => nestsWithin(value, MAX_NESTING), `nested deeper than ${MAX_NESTING}`);

/** A sibling of the record. No name that fits can leave the folder. */
const fileName = z.string().regex(/^\w[\w.-]*$/);
/** The list indices and dict keys that lead to a tensor. */
const pathSchema = z.array(z.union([z.string(), countSchema]));
export type LeafPath = z.infer<typeof pathSchema>;

const shapeSchema = z.array(countSchema).max(64);
const countsSchema = z.array(z.tuple([z.string(), z.number()]));
export type Counts = z.infer<typeof countsSchema>;

const itemBase = {
  file: fileName,
  path: pathSchema,
  label: z.string().optional(),
  dtype: z.string(),
  nan: countSchema,
  inf: countSchema,
};

/** What the checks need to know of a picture, so that they never decode one. */
const appearanceSchema = z.object({
  hash: z.string(),
  /** From 0 to 255. */
  brightness: z.number(),
  blank: z.boolean(),
  /** Some pixels from fixed places, in base64. */
  sample: z.string(),
});
export type Appearance = z.infer<typeof appearanceSchema>;

const mediaSchema = z.object({
  ...itemBase,
  type: z.enum(["picture", "clip"]),
  width: countSchema,
  height: countSchema,
  frames: countSchema,
  fps: z.number().positive().optional(),
  range: rangeSchema,
  clipped: countSchema,
  /** How far the values lay beyond the range: the mean over all of them, in widths of the range. Absent if none did. */
  overshoot: z.number().optional(),
  /** The values are class labels, and each has a colour. */
  classes: z.boolean().optional(),
  /** Class labels are drawn over it. */
  masked: z.boolean().optional(),
  /** Its one channel is shown in these colours, from the low end of the range to the high one. */
  colormap: colormapSchema.optional(),
  /** A transparent picture that marks where the NaN and Inf are, in any frame. */
  overlay: fileName.optional(),
  /** A clip's frames with NaN or Inf, and a picture with the marks of each in a grid, row by row. The first release saved none. */
  frameMarks: z
    .object({
      file: fileName,
      columns: z.int().min(1),
      frames: z.array(z.object({ frame: countSchema, nan: countSchema, inf: countSchema })),
    })
    .optional(),
  appearance: appearanceSchema.optional(),
  /** The kept tensor, dense and little-endian, and which item of its batch this is. */
  raw: z
    .object({ file: fileName, dtype: z.enum(DTYPES), shape: shapeSchema, layout: z.string(), index: countSchema })
    .optional(),
});
export type MediaItem = z.infer<typeof mediaSchema>;

const statistic = jsonNumberSchema.nullable();
const arraySchema = z.object({
  ...itemBase,
  type: z.literal("array"),
  shape: shapeSchema,
  min: statistic,
  max: statistic,
  mean: statistic,
  /** How many of `inf` are negative. */
  minusInf: countSchema.optional(),
  /** The values are sound, and the file is a WAV. */
  sampleRate: z.number().positive().optional(),
});
export type ArrayItem = z.infer<typeof arraySchema>;

export const itemSchema = z.discriminatedUnion("type", [mediaSchema, arraySchema]);
export type Item = z.infer<typeof itemSchema>;

const entryBase = {
  key: z.string(),
  /** The plain parts. In a mixed container, `null` stands where a tensor was. */
  value: plainSchema.optional(),
  /** How many numbers in `value`, or in tensors that are not among the items, are NaN or Inf. */
  nonFinite: countSchema.optional(),
  caption: z.string().optional(),
  gallery: z.boolean().optional(),
  /** Categories since this rank's last record, and since it started. */
  counts: countsSchema.optional(),
  totals: countsSchema.optional(),
};

export const entrySchema = z.object({
  ...entryBase,
  items: z.array(itemSchema),
  /** Why the tensors are not among the items. */
  problem: z.string().optional(),
});
export type Entry = z.infer<typeof entrySchema>;
export type EntryFacts = Omit<Entry, "items" | "problem">;

const recordBase = {
  rank: countSchema,
  worldSize: countSchema.optional(),
  writtenAtMs: z.number(),
  /** How many values the writer had to let go since its last record. */
  dropped: countSchema,
  /** Tells the processes that have recorded as one rank apart. */
  writer: z.string().optional(),
  /** Saved between the due steps, for a NaN. The other ranks need not have saved too. */
  unscheduled: z.boolean().optional(),
  /** Added by hand or by an import, so its time says nothing of a rollback. */
  outOfOrder: z.boolean().optional(),
};

export const recordSchema = z.object({
  schema: schemaName(RECORD_FORMAT.name, RECORD_FORMAT.version),
  ...recordBase,
  entries: z.array(entrySchema),
  /** What an import could not take from its source, and so no check has seen. */
  leftOut: z.array(z.string()).optional(),
});
export type ProbeRecord = z.infer<typeof recordSchema>;
export type RecordFacts = Omit<ProbeRecord, "schema" | "entries">;

const byChannel = z.array(z.number()).min(1).optional();

/** How a key's tensors are to be shown, beyond their layout and range. */
export const lookSchema = z.object({
  /** The values are class labels. */
  classes: z.boolean().optional(),
  /** The normalisation to undo: one number for all channels, or one for each. */
  mean: byChannel,
  std: byChannel,
  colormap: colormapSchema.optional(),
  /** The values are sound. */
  sampleRate: z.number().min(1).max(1e6).optional(),
});
export type Look = z.infer<typeof lookSchema>;

export const pendingSchema = z.object({
  schema: schemaName(PENDING_FORMAT.name, PENDING_FORMAT.version),
  ...recordBase,
  format: pictureFormatSchema,
  filePrefix: z.string().optional(),
  keepRaw: z.boolean(),
  entries: z.array(
    z.object({
      ...entryBase,
      ...lookSchema.shape,
      kind: kindSchema,
      layout: z.string().optional(),
      range: rangeSchema.optional(),
      fps: z.number().positive().optional(),
      labels: plainSchema.optional(),
      tensors: z.array(
        z.object({
          path: pathSchema,
          file: fileName,
          dtype: z.enum(DTYPES),
          shape: shapeSchema,
          isMask: z.boolean().optional(),
        }),
      ),
    }),
  ),
});
export type PendingRecord = z.infer<typeof pendingSchema>;

/** A "last" pointer. It has no format name, so only this very shape is taken for one. */
export const pointerSchema = z.strictObject({ step: z.number() });

/** The value range that a slot's pictures use. */
export const rangeNoteSchema = z.object({
  slot: z.string(),
  range: rangeSchema,
  given: z.boolean(),
  writtenAtMs: z.number(),
});
export type RangeNote = z.infer<typeof rangeNoteSchema>;

/** The pictures, clips and arrays of some entries, without the raw tensors that were kept. */
export function mediaOf(entries: readonly Entry[]): string[] {
  return filesOf(entries.flatMap(({ items }) => items.map((item) => ({ ...item, raw: undefined }))));
}

/** The files that a record's items name. */
export function filesOf(items: readonly Item[]): string[] {
  const names = items.flatMap((item) =>
    item.type === "array" ? [item.file] : [item.file, item.overlay, item.frameMarks?.file, item.raw?.file],
  );
  return [...new Set(names)].filter((name) => name !== undefined);
}

/** The item with each of its files under another name. */
export function renamed(item: Item, nameOf: (file: string) => string): Item {
  if (item.type === "array") return { ...item, file: nameOf(item.file) };
  const { file, overlay, frameMarks, raw } = item;
  return {
    ...item,
    file: nameOf(file),
    overlay: overlay && nameOf(overlay),
    ...(frameMarks && { frameMarks: { ...frameMarks, file: nameOf(frameMarks.file) } }),
    raw: raw && { ...raw, file: nameOf(raw.file) },
  };
}

function nestsWithin(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return levels > 0 && Object.values(value).every((child) => nestsWithin(child, levels - 1));
}
