import { DiagError } from "@diag/calls";
import { groupBy } from "@diag/stats";
import type { Tensor } from "@diag/tensor-files";
import { count } from "@diag/terminal";
import { formatRange } from "../../model/format-range.ts";
import type { ProbeInput } from "../../model/probe-input.ts";
import type { MediaItem, ValueRange } from "../../model/record.ts";
import { slotOf } from "../../model/slots.ts";
import { appearanceOf } from "../pixels/appearance.ts";
import { holdsClasses, paintClasses, paintOver } from "../pixels/class-masks.ts";
import { Frames } from "../pixels/frames.ts";
import { chooseLayout } from "../pixels/layout.ts";
import { allMarks, marksSheet, sheetColumns } from "../pixels/marks.ts";
import { paintLevels } from "../pixels/paint-levels.ts";
import { type Quantized, quantize } from "../pixels/quantize.ts";
import { BYTE_RANGE, measureSpread, UNIT_RANGE } from "../pixels/value-range.ts";
import { bookSlot, chooseRange } from "./choose-range.ts";
import type { Drafting } from "./drafting.ts";
import { type LaidOutLeaf, stackFrames } from "./stack-frames.ts";

const DEFAULT_FPS = 8;

/** A key's tensors on their way to pixels. `subject` starts each message. */
export interface MediaRequest {
  readonly input: ProbeInput;
  readonly kind: "image" | "video";
  readonly subject: string;
  readonly strict: boolean;
}

interface Source extends LaidOutLeaf {
  readonly layout: string;
  readonly frames: Frames;
  /** Of its mask. */
  readonly labels: Frames | undefined;
}

/** How values become colours: as levels in a range, or as class labels. */
type Colouring = ValueRange | "classes";

/** The pictures and clips of one key, in the order of its tensors and their batches. */
export async function draftMedia(request: MediaRequest, drafting: Drafting): Promise<MediaItem[]> {
  const { input, kind, subject } = request;
  const leaves =
    kind === "video"
      ? stackFrames(input, subject, drafting)
      : input.leaves.map((leaf) => ({ ...leaf, layout: input.layout }));
  const sources = leaves.map((leaf): Source => {
    const isOnePlane = input.look?.classes || input.look?.colormap !== undefined;
    const planes =
      isOnePlane && kind === "image" && leaf.tensor.shape.length === 3 && leaf.tensor.shape[2] !== 1
        ? "BHW"
        : undefined;
    const { layout, warning } = chooseLayout(leaf.tensor.shape, kind, leaf.layout ?? planes, subject);
    if (warning) drafting.warn(warning.code, warning.message);
    const frames = new Frames(leaf.tensor, layout, subject, input.look);
    if (isOnePlane && frames.channels > 1)
      throw new DiagError(
        "bad_layout",
        `${subject}: classes and colour maps need one channel, and it has ${frames.channels}`,
      );
    return { ...leaf, layout, frames, labels: leaf.mask && labelsOver(frames, layout, leaf.mask, subject) };
  });

  const groupOf = ({ path, tensor }: Source): string => slotOf(input.facts.key, path) + tensor.dtype;
  const groups = groupBy(sources, groupOf);
  const colourings = new Map<string, Colouring>();
  const items: MediaItem[] = [];
  for (const source of sources) {
    const group = groupOf(source);
    const colouring =
      colourings.get(group) ?? (await chooseColouring(source, groups.get(group) ?? [], request, drafting));
    colourings.set(group, colouring);
    const shown = colouring === "classes" ? asMasks(source, request) : source;
    for (let index = 0; index < shown.frames.batch; index++)
      items.push(await draftItem(shown, index, colouring, request, drafting));
  }
  warnOfLostValues(items, subject, drafting);
  return items;
}

/** A mask has its picture's axes, with one channel or none. */
function labelsOver(picture: Frames, layout: string, mask: Tensor, subject: string): Frames {
  const axes = mask.shape.length === layout.length ? layout : layout.replace("C", "");
  const labels = axes.length === mask.shape.length ? new Frames(mask, axes, subject) : undefined;
  const sizes = ["batch", "count", "height", "width"] as const;
  if (labels?.channels === 1 && sizes.every((size) => labels[size] === picture[size])) return labels;
  throw new DiagError(
    "bad_layout",
    `${subject}: its mask of shape [${mask.shape.join(", ")}] does not cover its pictures`,
  );
}

/** One colouring for all sources of `group`, which share the slot and the dtype of its `first`. */
async function chooseColouring(
  first: Source,
  group: readonly Source[],
  request: MediaRequest,
  drafting: Drafting,
): Promise<Colouring> {
  const { input, subject, strict } = request;
  const [slot, { dtype }] = [slotOf(input.facts.key, first.path), first.tensor];
  const { classes, colormap, mean, std } = input.look ?? {};
  const frames = group.map((source) => source.frames);
  if (classes) return "classes";
  if (colormap && !input.range) {
    const { min, max } = await measureSpread(frames, [], drafting.pace);
    return min < max && Number.isFinite(max - min) ? [min, max] : UNIT_RANGE;
  }
  // Statistics are given in the units of the picture: ImageNet's mean is 0.485, or 123.7.
  if ((mean ?? std) && !input.range)
    return [...(mean ?? []), ...(std ?? [])].some((figure) => figure > 2) ? BYTE_RANGE : UNIT_RANGE;
  const mayBeMasks = input.range === undefined && dtype.includes("int") && !first.labels;
  const masks = mayBeMasks ? group.map((source) => asMasks(source, request).frames) : [];
  if (
    (await holdsClasses(masks, dtype, drafting.pace)) &&
    !(await drafting.ranges.lookUp(bookSlot(slot, dtype)))?.given
  ) {
    const message = `${subject}: its small integers were read as classes, with a colour each. If they are levels, give a range.`;
    drafting.warn("classes_assumed", message);
    return "classes";
  }
  return chooseRange(
    { slot, dtype, frames, given: input.range, offered: input.offeredRange, subject, strict },
    drafting,
  );
}

function asMasks(source: Source, { input, subject }: MediaRequest): Source {
  const layout = input.layout === undefined ? masksLayout(source.layout) : source.layout;
  return layout === source.layout ? source : { ...source, layout, frames: new Frames(source.tensor, layout, subject) };
}

/** Labels have no channels, so three planes of them are a batch. */
export function masksLayout(inferred: string): string {
  return inferred === "CHW" ? "BHW" : inferred;
}

async function draftItem(
  source: Source,
  index: number,
  colouring: Colouring,
  request: MediaRequest,
  drafting: Drafting,
): Promise<MediaItem> {
  const { path, layout, rawFile, tensor } = source;
  const { key } = request.input.facts;
  const classes = colouring === "classes";
  const colormap = classes ? undefined : request.input.look?.colormap;
  const levels = classes
    ? await paintClasses(source.frames, index, drafting.pace)
    : await quantize(source.frames, index, colouring, drafting.pace);
  const coloured = colormap ? paintLevels(levels, colormap) : levels;
  const pixels = source.labels ? await paintOver(coloured, source.labels, index, drafting.pace) : coloured;
  const { width, height, frames, nan, inf, clipped, excess } = pixels;
  const fps = frames > 1 ? (request.input.fps ?? DEFAULT_FPS) : undefined;
  const appearance = await appearanceOf(pixels, drafting.options.hasher, drafting.pace);
  // Integers that look flat may still be labels, which only a lossless file keeps.
  const isLossless = classes || (appearance.blank && tensor.dtype.includes("int"));
  return {
    type: fps === undefined ? "picture" : "clip",
    file:
      fps === undefined
        ? pictureFile(pixels, isLossless, request, drafting)
        : await clipFile(pixels, fps, request, drafting),
    ...{ path, dtype: tensor.dtype, width, height, frames, fps, nan, inf, clipped, appearance },
    range: [...(classes ? BYTE_RANGE : colouring)],
    overshoot: clipped > 0 ? Math.min(excess / levels.bytes.length, Number.MAX_VALUE) : undefined,
    classes: classes || undefined,
    masked: source.labels && true,
    colormap,
    ...markFiles(pixels, key, drafting),
    raw:
      rawFile === undefined
        ? undefined
        : { file: rawFile, dtype: tensor.dtype, shape: [...tensor.shape], layout, index },
  };
}

function markFiles(pixels: Quantized, key: string, drafting: Drafting): Pick<MediaItem, "overlay" | "frameMarks"> {
  const { badFrames } = pixels;
  if (badFrames.length === 0) return {};
  const add = (ending: string, draw: typeof allMarks): string =>
    drafting.addFile(key, ending, (codecs) => {
      const picture = draw(badFrames, pixels);
      return codecs.picture(picture.bytes, picture, "png");
    });
  const overlay = add("overlay.png", allMarks);
  if (pixels.frames === 1) return { overlay };
  const frames = badFrames.map(({ frame, nan, inf }) => ({ frame, nan, inf }));
  return { overlay, frameMarks: { file: add("frames.png", marksSheet), columns: sheetColumns(badFrames), frames } };
}

function pictureFile(
  pixels: Quantized,
  isLossless: boolean,
  { input, subject }: MediaRequest,
  drafting: Drafting,
): string {
  const needsAlpha = pixels.channels === 4 && drafting.options.format === "jpg";
  if (needsAlpha) drafting.warn("alpha_needs_png", `${subject}: JPEG has no transparency, so it was saved as PNG.`);
  const format = needsAlpha || isLossless ? "png" : drafting.options.format;
  return drafting.addFile(input.facts.key, format, (codecs) => codecs.picture(pixels.bytes, pixels, format));
}

async function clipFile(
  pixels: Quantized,
  fps: number,
  { input, subject }: MediaRequest,
  drafting: Drafting,
): Promise<string> {
  if (pixels.channels === 4)
    drafting.warn("alpha_dropped", `${subject}: clips have no transparency, so the fourth channel is not shown.`);
  const format = await drafting.options.clipFormat();
  if (format === "webm")
    drafting.warn(
      "no_ffmpeg",
      "No ffmpeg with libx264 is on PATH, so clips are WebM, which plays as well but is larger.",
    );
  return drafting.addFile(input.facts.key, format, (codecs) => codecs.clip(pixels, fps));
}

function warnOfLostValues(items: readonly MediaItem[], subject: string, drafting: Drafting): void {
  const total = (field: "nan" | "inf" | "clipped"): number => items.reduce((sum, item) => sum + item[field], 0);
  if (total("nan") + total("inf") > 0) {
    drafting.warn(
      "non_finite",
      `${subject}: has ${total("nan")} NaN and ${total("inf")} Inf values, which the viewer marks.`,
    );
  }
  const clipped = items.find((item) => item.clipped > 0);
  if (clipped)
    drafting.warn(
      "clipped",
      `${subject}: ${count(total("clipped"), "value")} beyond ${formatRange(clipped.range)} clipped.`,
    );
}
