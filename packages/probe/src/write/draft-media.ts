import { count } from "@diag/terminal";
import type { Leaf, ProbeInput } from "../model/probe-input.ts";
import type { MediaItem, ValueRange } from "../model/record.ts";
import { slotOf } from "../model/slots.ts";
import { appearanceOf } from "../pixels/appearance.ts";
import { Frames } from "../pixels/frames.ts";
import { chooseLayout } from "../pixels/layout.ts";
import { type Quantized, quantize } from "../pixels/quantize.ts";
import { formatRange } from "../pixels/value-range.ts";
import { chooseRange } from "./choose-range.ts";
import type { Drafting } from "./drafting.ts";
import { encodeH264, findFfmpeg } from "./h264.ts";
import { encodePicture } from "./pictures.ts";
import { encodeWebm } from "./webm.ts";

const DEFAULT_FPS = 8;

/** A key's tensors on their way to pixels. `subject` starts each message. */
export interface MediaRequest {
  readonly input: ProbeInput;
  readonly kind: "image" | "video";
  readonly subject: string;
  readonly strict: boolean;
}

interface Source extends Leaf {
  readonly layout: string;
  readonly frames: Frames;
  /** Sources of one group share a range. */
  readonly group: string;
}

/** The pictures and clips of one key, in the order of its tensors and their batches. */
export async function draftMedia(request: MediaRequest, drafting: Drafting): Promise<MediaItem[]> {
  const { input, kind, subject, strict } = request;
  const sources = input.leaves.map((leaf): Source => {
    const { layout, warning } = chooseLayout(leaf.tensor.shape, kind, input.layout, subject);
    if (warning) drafting.warn(warning.code, warning.message);
    const group = slotOf(input.facts.key, leaf.path) + leaf.tensor.dtype;
    return { ...leaf, layout, group, frames: new Frames(leaf.tensor, layout, subject) };
  });

  const ranges = new Map<string, ValueRange>();
  const items: MediaItem[] = [];
  for (const source of sources) {
    const { group, path, tensor } = source;
    const range =
      ranges.get(group) ??
      (await chooseRange(
        {
          slot: slotOf(input.facts.key, path),
          dtype: tensor.dtype,
          frames: sources.filter((other) => other.group === group).map(({ frames }) => frames),
          given: input.range,
          ...{ subject, strict },
        },
        drafting,
      ));
    ranges.set(group, range);
    for (let index = 0; index < source.frames.batch; index++)
      items.push(await draftItem(source, index, range, request, drafting));
  }
  warnOfLostValues(items, subject, drafting);
  return items;
}

async function draftItem(
  source: Source,
  index: number,
  range: ValueRange,
  request: MediaRequest,
  drafting: Drafting,
): Promise<MediaItem> {
  const { path, layout, rawFile, tensor } = source;
  const { key } = request.input.facts;
  const pixels = await quantize(source.frames, index, range, drafting.pace);
  const { width, height, frames, nan, inf, clipped, overlay } = pixels;
  const fps = frames > 1 ? (request.input.fps ?? DEFAULT_FPS) : undefined;
  return {
    type: fps === undefined ? "picture" : "clip",
    file: fps === undefined ? pictureFile(pixels, request, drafting) : await clipFile(pixels, fps, request, drafting),
    ...{ path, dtype: tensor.dtype, width, height, frames, fps, nan, inf, clipped },
    range: [...range],
    overlay:
      overlay &&
      drafting.addFile(key, "overlay.png", () => encodePicture(overlay, { width, height, channels: 4 }, "png")),
    appearance: await appearanceOf(pixels, drafting.pace),
    raw:
      rawFile === undefined
        ? undefined
        : { file: rawFile, dtype: tensor.dtype, shape: [...tensor.shape], layout, index },
  };
}

function pictureFile(pixels: Quantized, { input, subject }: MediaRequest, drafting: Drafting): string {
  const needsAlpha = pixels.channels === 4 && drafting.options.format === "jpg";
  if (needsAlpha) drafting.warn("alpha_needs_png", `${subject}: JPEG has no transparency, so it was saved as PNG.`);
  const format = needsAlpha ? "png" : drafting.options.format;
  return drafting.addFile(input.facts.key, format, () => encodePicture(pixels.bytes, pixels, format));
}

async function clipFile(
  pixels: Quantized,
  fps: number,
  { input, subject }: MediaRequest,
  drafting: Drafting,
): Promise<string> {
  const { signal } = drafting.options;
  if (pixels.channels === 4)
    drafting.warn("alpha_dropped", `${subject}: clips have no transparency, so the fourth channel is not shown.`);
  const ffmpeg = await findFfmpeg();
  if (ffmpeg !== undefined)
    return drafting.addFile(input.facts.key, "mp4", () => encodeH264(ffmpeg, pixels, fps, signal));
  drafting.warn(
    "no_ffmpeg",
    "No ffmpeg with libx264 is on PATH, so clips are WebM, which plays as well but is larger.",
  );
  return drafting.addFile(input.facts.key, "webm", () => encodeWebm(pixels, fps, signal));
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
