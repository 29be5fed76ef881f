// A layout names each axis: B batch, F frame, C channel, H height, W width.

import type { Warning } from "@diag/calls";
import { DiagError } from "@diag/calls";

const CHANNEL_COUNTS = [1, 3, 4];
// A picture this narrow is less likely than a channel axis in that place.
const MAX_CHANNELS = 4;

/** By the number of axes: the layouts with channels, and the grey one to fall back on. */
const USUAL: Readonly<Record<"image" | "video", Readonly<Record<number, { colour: string[]; grey?: string }>>>> = {
  image: {
    2: { colour: [], grey: "HW" },
    3: { colour: ["HWC", "CHW"], grey: "BHW" },
    4: { colour: ["BHWC", "BCHW"] },
  },
  video: {
    3: { colour: ["HWC"], grey: "FHW" },
    4: { colour: ["FHWC", "FCHW", "CFHW"], grey: "BFHW" },
    5: { colour: ["BFHWC", "BFCHW", "BCFHW"] },
  },
};

export interface ChosenLayout {
  readonly layout: string;
  readonly warning?: Warning;
}

/** The given layout, checked, or the one sensible reading of the shape. `subject` starts each message. */
export function chooseLayout(
  shape: readonly number[],
  kind: "image" | "video",
  given: string | undefined,
  subject: string,
): ChosenLayout {
  const about = `${subject}: shape [${shape.join(", ")}]`;
  if (shape.includes(0)) throw new DiagError("bad_layout", `${about} holds no pixels`);
  if (given !== undefined) return { layout: checkLayout(shape, kind, given, about) };

  const size = (layout: string, axis: string): number => shape[layout.indexOf(axis)] ?? 1;
  const { colour = [], grey } = USUAL[kind][shape.length] ?? {};
  const possible = colour.filter((layout) => CHANNEL_COUNTS.includes(size(layout, "C")));
  const roomy = possible.filter((layout) => Math.min(size(layout, "H"), size(layout, "W")) > MAX_CHANNELS);
  const readings = roomy.length > 0 ? roomy : possible;
  const assume = (layout: string, others: readonly string[]): ChosenLayout => ({
    layout,
    warning: {
      code: "layout_assumed",
      message: `${about} was read as ${layout}. If it is ${others.join(" or ")}, say so with --layout.`,
    },
  });

  const [only, second] = readings;
  if (only === undefined) {
    if (grey !== undefined) return { layout: grey };
    throw new DiagError(
      "bad_layout",
      `${about} is no usual ${kind} with 1, 3 or 4 channels. Name its axes with --layout`,
    );
  }
  if (second === undefined) {
    // Four leading planes are more often a batch or latents than RGBA, and shown apart they hide nothing.
    return grey !== undefined && only.startsWith("C") && shape[0] === 4 ? assume(grey, [only]) : { layout: only };
  }
  const [rgb, secondRgb] = roomy.filter((layout) => size(layout, "C") === 3);
  if (rgb !== undefined && secondRgb === undefined)
    return assume(
      rgb,
      readings.filter((layout) => layout !== rgb),
    );
  throw new DiagError("ambiguous_layout", `${about} could be ${readings.join(" or ")}. Choose with --layout`);
}

/** The axes of a tensor in a video's list, if it is one frame and not a clip. `given` is the clip's layout, or a frame's. */
export function frameLayout(shape: readonly number[], given: string | undefined): string | undefined {
  if (given !== undefined) {
    const axes = spelledOut(given).replace(/^B?F/, "");
    return axes.length === shape.length && !/[BF]/.test(axes) ? axes : undefined;
  }
  if (shape.length !== 3) return shape.length === 2 ? "HW" : undefined;
  if (CHANNEL_COUNTS.includes(Number(shape[2]))) return "HWC";
  return shape[0] === 1 || shape[0] === 3 ? "CHW" : undefined;
}

function spelledOut(layout: string): string {
  return layout.trim().toUpperCase().replace("N", "B").replace("T", "F");
}

function checkLayout(shape: readonly number[], kind: "image" | "video", given: string, about: string): string {
  const layout = spelledOut(given);
  const refuse = (cause: string): DiagError =>
    new DiagError("bad_layout", `${about} does not fit --layout ${given}: ${cause}`);
  const letters = kind === "image" ? "BCHW" : "BFCHW";
  if (new Set(layout).size !== layout.length || ![...layout].every((axis) => letters.includes(axis))) {
    throw refuse(
      `the axes of ${kind === "image" ? "an image" : "a video"} are ${[...letters].join(", ")}, each at most once`,
    );
  }
  if (!layout.includes("H") || !layout.includes("W")) throw refuse("H and W are needed");
  if (layout.length !== shape.length) throw refuse(`it has ${shape.length} axes`);
  const channels = shape[layout.indexOf("C")] ?? 1;
  if (!CHANNEL_COUNTS.includes(channels)) throw refuse(`that makes ${channels} channels, not 1, 3 or 4`);
  return layout;
}
