import { jsonNumberSchema, schemaName } from "@diag/calls";
import { DTYPES } from "@diag/tensor-files";
import * as z from "zod";

export const RECORD_FORMAT = { name: "diag.probe.record", version: 1 } as const;
const PENDING_FORMAT = { name: "diag.probe.pending", version: 1 } as const;

export const PHASES = ["train", "eval", "test"] as const;
export const phaseSchema = z.enum(PHASES);
export type Phase = z.infer<typeof phaseSchema>;

export const kindSchema = z.enum(["image", "video", "array"]);
export type Kind = z.infer<typeof kindSchema>;

export const pictureFormatSchema = z.enum(["jpg", "png", "webp"]);
export type PictureFormat = z.infer<typeof pictureFormatSchema>;

const colormapSchema = z.enum(["viridis", "magma", "inferno", "plasma", "turbo", "gray"]);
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
  /** The name of its file, beside the record. In a merged step, its path inside the run. */
  file: fileName,
  /** The list indices and dict keys that lead to its tensor in the saved value. Empty for a bare tensor. */
  path: pathSchema,
  /** The text that was given for it. Absent if none was. */
  label: z.string().optional(),
  /** The type of the tensor that it was made from, such as "float32". */
  dtype: z.string(),
  /** How many of its values were NaN. */
  nan: countSchema,
  /** How many of its values were infinite, of either sign. */
  inf: countSchema,
};

/** What the checks need to know of a picture, so that they never decode one. */
const appearanceSchema = z.object({
  /** A digest of its size and pixels, which equal pictures share. */
  hash: z.string(),
  /** The mean of a sample of its colour levels, from 0 to 255. */
  brightness: z.number(),
  /** Whether it is all of one colour, to within 6 levels of 255. */
  blank: z.boolean(),
  /** Some colour levels from fixed places, a byte each, in base64. */
  sample: z.string(),
});
export type Appearance = z.infer<typeof appearanceSchema>;

const mediaSchema = z.object({
  ...itemBase,
  /** A "picture" has one frame, and a "clip" has several. */
  type: z.enum(["picture", "clip"]),
  /** In pixels. */
  width: countSchema,
  /** In pixels. */
  height: countSchema,
  /** How many frames it has; 1 for a picture. */
  frames: countSchema,
  /** Frames per second. Only for a clip. */
  fps: z.number().positive().optional(),
  /** The values that black and white stand for. */
  range: rangeSchema,
  /** How many finite values lay beyond `range`. */
  clipped: countSchema,
  /** How far the values lay beyond the range: the mean over all of them, in widths of the range. Absent if none did. */
  overshoot: z.number().optional(),
  /** The values are class labels, and each has a colour. */
  classes: z.boolean().optional(),
  /** Class labels are drawn over it. */
  masked: z.boolean().optional(),
  /** Its one channel is shown in these colours, from the low end of the range to the high one. */
  colormap: colormapSchema.optional(),
  /** A transparent picture that marks where the NaN and Inf are, in any frame. Absent without any. */
  overlay: fileName.optional(),
  /**
   * A clip's frames with NaN or Inf, and a picture with the marks of each in a grid, row by row. The first release
   * saved none.
   */
  frameMarks: z
    .object({
      /** That picture, named as the item's own `file` is. */
      file: fileName,
      /** How many frames lie in each row of its grid. */
      columns: z.int().min(1),
      /** The frames that have marks, in the grid's order. */
      frames: z.array(
        z.object({
          /** Its index in the clip, from 0. */
          frame: countSchema,
          /** How many of its values were NaN. */
          nan: countSchema,
          /** How many of its values were infinite. */
          inf: countSchema,
        }),
      ),
    })
    .optional(),
  /** What the checks judge it by. Absent where its pixels were never read. */
  appearance: appearanceSchema.optional(),
  /** The tensor that it was made from. Only where that was kept. */
  raw: z
    .object({
      /** Holds the elements, dense and little-endian. It is named as the item's own `file` is. */
      file: fileName,
      /** The type of its elements. */
      dtype: z.enum(DTYPES),
      /** The length of each axis of the whole batch, in elements. */
      shape: shapeSchema,
      /** A letter for each axis, such as "BCHW". */
      layout: z.string(),
      /** Which item of the batch this is, from 0. */
      index: countSchema,
    })
    .optional(),
});
export type MediaItem = z.infer<typeof mediaSchema>;

const statistic = jsonNumberSchema.nullable();
const arraySchema = z.object({
  ...itemBase,
  /** An "array" is kept as numbers, and not drawn. */
  type: z.literal("array"),
  /** The length of each axis, in elements. */
  shape: shapeSchema,
  /** The least finite value. Null without any. */
  min: statistic,
  /** The largest finite value. Null without any. */
  max: statistic,
  /** The mean of the finite values. Null without any. */
  mean: statistic,
  /** How many of `inf` are negative. Absent for none. */
  minusInf: countSchema.optional(),
  /** Samples per second. Only where the values are sound, and the file is a WAV. */
  sampleRate: z.number().positive().optional(),
});
export type ArrayItem = z.infer<typeof arraySchema>;

const itemSchema = z.discriminatedUnion("type", [mediaSchema, arraySchema]);
export type Item = z.infer<typeof itemSchema>;

const entryBase = {
  /** The name under which it was saved. */
  key: z.string(),
  /** The plain parts. In a mixed container, `null` stands where a tensor was. Absent if there are none. */
  value: plainSchema.optional(),
  /** How many numbers in `value`, or in tensors that are not among the items, are NaN or Inf. Absent for none. */
  nonFinite: countSchema.optional(),
  /** The text that was given for the key as a whole. Absent if none was. */
  caption: z.string().optional(),
  /** True if the log value is to link to the viewer. */
  gallery: z.boolean().optional(),
  /** How often each category came since this rank's last record. Only where values are counted. */
  counts: countsSchema.optional(),
  /** How often each category came since this rank started. Only where values are counted. */
  totals: countsSchema.optional(),
};

export const entrySchema = z.object({
  ...entryBase,
  /** The pictures, clips and arrays that its tensors became, in order. */
  items: z.array(itemSchema),
  /** Why the tensors are not among the items. Absent if they are. */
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
  /** The document's format and its version. */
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
  /** The document's format and its version. */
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
