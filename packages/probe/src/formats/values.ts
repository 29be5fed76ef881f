import { DiagError, toJsonNumber, validate } from "@diag/calls";
import { loadTensor, storeTensor, type Tensor } from "@diag/tensor-files";
import * as z from "zod";
import { addCounts } from "../model/counts.ts";
import type { Leaf, ProbeInput } from "../model/probe-input.ts";
import {
  type Colormap,
  type Counts,
  kindSchema,
  type LeafPath,
  lookSchema,
  MAX_NESTING,
  type Plain,
  rangeSchema,
  type ValueRange,
} from "../model/record.ts";

/** Plain values and tensors, alone or in lists and dicts to any depth. */
export type ProbeTree =
  null | boolean | number | bigint | string | Tensor | readonly ProbeTree[] | { readonly [key: string]: ProbeTree };

/** How `probe` shows a value. */
export interface ProbeOptions {
  /** What the tensors are. Default: "array". */
  readonly kind?: "image" | "video" | "array" | undefined;
  /** The axes, such as "BCHW" or "FHWC". Default: the one sensible reading of the shape. */
  readonly layout?: string | undefined;
  /** The values of black and white. Default: the key's earlier range, or [0, 1] or [-1, 1] for floats. */
  readonly range?: ValueRange | undefined;
  /** The values are class labels, and each gets a colour. */
  readonly classes?: boolean | undefined;
  /** Class labels to draw over the pictures, in the form of the data without its channels. Class 0 is clear. */
  readonly mask?: ProbeTree | undefined;
  /** The mean of the normalisation to undo: one number for all channels, or one for each. */
  readonly mean?: number[] | undefined;
  /** Its standard deviation, in the same form. */
  readonly std?: number[] | undefined;
  /** For depth or a spectrogram. Without `range`, it spans the values of this step. */
  readonly colormap?: Colormap | undefined;
  /** The tensors are sound in [-1, 1]. */
  readonly sampleRate?: number | undefined;
  /** Default: 8. */
  readonly fps?: number | undefined;
  /** One text for all items, or texts in the shape of the data, with a list for a batch. */
  readonly labels?: Plain | undefined;
  /** A text for the key as a whole. */
  readonly caption?: string | undefined;
  /** Add the viewer's link to the log value, as `html`. */
  readonly gallery?: boolean | undefined;
  /** Count the values as categories: a scalar once, a list by element, a dict as `<key>_<value>`. */
  readonly count?: boolean | undefined;
}

const PROBE = Symbol.for("diag.probe");

/** A value with its options, from {@link probe}. */
export interface Probe {
  /** For the recorder alone to read. */
  readonly [PROBE]: {
    /** The value to save. */
    readonly data: ProbeTree;
    /** How to show it. */
    readonly options: ProbeOptions;
  };
}

const optionsSchema = lookSchema.extend({
  kind: kindSchema.optional(),
  layout: z.string().optional(),
  range: rangeSchema.optional(),
  fps: z.number().min(0.001).max(1000).optional(),
  caption: z.string().optional(),
  gallery: z.boolean().optional(),
  count: z.boolean().optional(),
});

/**
 * Says how a value is to be recorded. Plain values and arrays need no such wrapper.
 *
 * @example
 * recorder.register({ samples: probe(batch, { kind: "image", labels: prompts }) });
 */
export function probe(data: ProbeTree, options: ProbeOptions): Probe {
  validate(optionsSchema, options, "probe", "invalid_option");
  return { [PROBE]: { data, options } };
}

/** Copies a user's value, which may change afterwards, and sets its tensors apart from its plain parts. */
export function inputOf(key: string, given: ProbeTree | Probe): ProbeInput {
  const { data, options } = isProbe(given) ? given[PROBE] : { data: given, options: {} };
  const { kind = "array", layout, range, fps, caption, gallery, count }: ProbeOptions = options;
  const { value, leaves, plainParts, nonFinite } = takeApart(key, data);
  const facts = {
    key,
    ...((plainParts > 0 || leaves.length === 0) && { value }),
    ...(nonFinite > 0 && { nonFinite }),
    ...(count && { counts: categoriesOf(key, value, leaves) }),
    caption,
    gallery,
  };
  const labels = options.labels === undefined ? undefined : takeApart(key, options.labels).value;
  const masks = options.mask === undefined ? [] : takeApart(key, options.mask).leaves;
  if (options.mask !== undefined && masks.length !== leaves.length)
    throw new DiagError("invalid_value", `"${key}": its mask needs one tensor for each of its own`);
  const masked = leaves.map((leaf, index) => ({ ...leaf, mask: masks[index]?.tensor }));
  const { classes, mean, std, colormap, sampleRate }: ProbeOptions = options;
  return {
    facts,
    kind,
    leaves: masked,
    look: { classes, mean, std, colormap, sampleRate },
    layout,
    range,
    fps,
    labels,
  };
}

function takeApart(
  key: string,
  data: unknown,
): { value: Plain; leaves: Leaf[]; plainParts: number; nonFinite: number } {
  const found = { leaves: [] as Leaf[], plainParts: 0, nonFinite: 0 };
  const visit = (node: unknown, path: LeafPath): Plain => {
    const subject = `"${[key, ...path].join("/")}"`;
    if (path.length >= MAX_NESTING)
      throw new DiagError("too_large", `"${key}": nested deeper than ${MAX_NESTING}, or holds itself`);
    if (isTensor(node)) {
      found.leaves.push({ path, tensor: loadTensor(storeTensor(node, subject)) });
      return null;
    }
    if (Array.isArray(node)) return Array.from(node, (child, index) => visit(child, [...path, index]));
    if (isDict(node))
      return Object.fromEntries(Object.entries(node).map(([name, child]) => [name, visit(child, [...path, name])]));
    found.plainParts++;
    if (typeof node === "number" && !Number.isFinite(node)) found.nonFinite++;
    if (typeof node === "number" || typeof node === "bigint") return toJsonNumber(node);
    if (node === null || node === undefined || typeof node === "string" || typeof node === "boolean")
      return node ?? null;
    throw new DiagError(
      "invalid_value",
      `${subject}: expected a plain value, a list, a dict or a tensor { dtype, shape, data }`,
    );
  };
  const value = visit(data, []);
  return { value, ...found };
}

function categoriesOf(key: string, value: Plain, leaves: readonly Leaf[]): Counts {
  const isContainer = (node: Plain): node is Extract<Plain, object> => typeof node === "object" && node !== null;
  const members: [string, Plain][] = isContainer(value) ? Object.entries(value) : [["", value]];
  if (leaves.length > 0 || members.some(([, member]) => isContainer(member))) {
    throw new DiagError("invalid_value", `"${key}": only a scalar, or a flat list or dict of them, can be counted`);
  }
  const isNamed = isContainer(value) && !Array.isArray(value);
  // As in Python, true and 1 are one category.
  const text = (member: Plain): string => String(typeof member === "boolean" ? Number(member) : member);
  return addCounts(members.map(([name, member]) => [isNamed ? `${name}_${text(member)}` : text(member), 1]));
}

function isProbe(value: ProbeTree | Probe): value is Probe {
  return typeof value === "object" && value !== null && PROBE in value;
}

function isTensor(value: unknown): value is Tensor {
  return typeof value === "object" && value !== null && "data" in value && ArrayBuffer.isView(value.data);
}

function isDict(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]" && !Object.hasOwn(Object(value), PROBE);
}
