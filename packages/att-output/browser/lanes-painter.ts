// Each pixel gets the mean colour of the states under it, so any number of them draws in the same time and none is lost.
import { STATE_RADIX, type TimelineData } from "../src/model/page-data.ts";
import { AXIS_PIXELS, type Colors, paintAxis, STATE_COLORS, sizedContext, type View } from "./canvas-parts.ts";

const PIXELS = { occupancy: 44, lanes: 384, tallestLane: 16, shortestLane: 2 };
const TOP = PIXELS.occupancy + AXIS_PIXELS;

function layoutOf(lanes: number): { lanesPerRow: number; rows: number; rowPixels: number } {
  const lanesPerRow = Math.ceil((lanes * PIXELS.shortestLane) / PIXELS.lanes);
  const rows = Math.ceil(lanes / lanesPerRow);
  return { lanesPerRow, rows, rowPixels: Math.min(Math.floor(PIXELS.lanes / rows), PIXELS.tallestLane) };
}

/** Which of so many lanes lie at a height in CSS pixels. `to` is the first that does not. */
export function lanesAt(lanes: number, y: number): [from: number, to: number] {
  const { lanesPerRow, rowPixels } = layoutOf(lanes);
  const from = Math.floor((y - TOP) / rowPixels) * lanesPerRow;
  return [from, from + lanesPerRow];
}

export function paintLanes(
  canvas: HTMLCanvasElement,
  { lanes, occupancy }: TimelineData,
  chosen: (View & { lane: number }) | undefined,
  view: View,
  colors: Colors,
): void {
  const { lanesPerRow, rows, rowPixels } = layoutOf(lanes.length);
  const width = canvas.clientWidth;
  const context = sizedContext(canvas, TOP + rows * rowPixels + 2);
  if (!context) return;
  paintOccupancy(context, occupancy, view, width, colors);
  paintAxis(context, view, width, PIXELS.occupancy, colors);
  context.imageSmoothingEnabled = false;
  context.drawImage(imageOf(lanes, lanesPerRow, view, width, colors.states), 0, TOP, width, rows * rowPixels);
  if (rowPixels > 3) for (let row = 1; row <= rows; row++) context.clearRect(0, TOP + row * rowPixels - 1, width, 1);
  if (!chosen) return;
  const xOf = (cycle: number): number =>
    Math.min(Math.max(((cycle - view.begin) * width) / (view.end - view.begin), -2), width + 2);
  const y = TOP + Math.floor(chosen.lane / lanesPerRow) * rowPixels;
  context.strokeStyle = colors.text;
  context.strokeRect(xOf(chosen.begin), y - 1, xOf(chosen.end) - xOf(chosen.begin), rowPixels + 1);
}

/** An image with one row of pixels for each `lanesPerRow` lanes. */
function imageOf(
  lanes: TimelineData["lanes"],
  lanesPerRow: number,
  view: View,
  width: number,
  colors: Float32Array,
): OffscreenCanvas {
  const image = new ImageData(width, Math.ceil(lanes.length / lanesPerRow));
  const cover = new Float32Array(width * STATE_RADIX);
  for (let row = 0; row < image.height; row++) {
    cover.fill(0);
    for (const { waves } of lanes.slice(row * lanesPerRow, (row + 1) * lanesPerRow))
      addCover(cover, waves, view, width);
    blend(cover, 1 / lanesPerRow, colors, image.data.subarray(4 * row * width, 4 * (row + 1) * width));
  }
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

function blend(cover: Float32Array, weight: number, colors: Float32Array, pixels: Uint8ClampedArray): void {
  for (let x = 0; x < pixels.length / 4; x++) {
    let rest = 1;
    let red = 0;
    let green = 0;
    let blue = 0;
    for (let state = STATE_COLORS.length - 1; state >= 0; state--) {
      const share = state > 0 ? weight * (cover[x * STATE_RADIX + state] ?? 0) : rest;
      if (share === 0) continue;
      red += share * (colors[3 * state] ?? 0);
      green += share * (colors[3 * state + 1] ?? 0);
      blue += share * (colors[3 * state + 2] ?? 0);
      rest -= share;
    }
    pixels[4 * x] = red;
    pixels[4 * x + 1] = green;
    pixels[4 * x + 2] = blue;
    pixels[4 * x + 3] = 255;
  }
}

/** Adds to each pixel the share of it that each state covers. */
function addCover(cover: Float32Array, waves: TimelineData["lanes"][number]["waves"], view: View, width: number): void {
  const pixelsPerCycle = width / (view.end - view.begin);
  for (const { begin, end, states } of waves) {
    if (end < view.begin || begin > view.end) continue;
    let from = (begin - view.begin) * pixelsPerCycle;
    for (let index = 0; index < states.length && from < width; index++) {
      const entry = states[index] ?? 0;
      const cycles = Math.floor(entry / STATE_RADIX);
      const state = entry - cycles * STATE_RADIX;
      const to = from + cycles * pixelsPerCycle;
      for (let x = Math.max(Math.floor(from), 0); x < to && x < width; x++) {
        const at = x * STATE_RADIX + state;
        cover[at] = (cover[at] ?? 0) + Math.min(to, x + 1) - Math.max(from, x);
      }
      from = to;
    }
  }
}

function paintOccupancy(
  context: CanvasRenderingContext2D,
  { begin, end, waves }: TimelineData["occupancy"],
  view: View,
  width: number,
  colors: Colors,
): void {
  const most = Math.max(...waves);
  const xOf = (step: number): number =>
    Math.round(((begin + (step * (end - begin)) / waves.length - view.begin) * width) / (view.end - view.begin));
  context.fillStyle = colors.border;
  for (const [step, resident] of waves.entries()) {
    context.fillRect(xOf(step), PIXELS.occupancy, xOf(step + 1) - xOf(step), (-PIXELS.occupancy * resident) / most);
  }
  context.fillStyle = colors.text;
  context.fillText(`occupancy, up to ${Math.round(most)} waves`, 6, PIXELS.occupancy - 6);
}
