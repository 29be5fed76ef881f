// Each pixel gets the mean colour of the states under it, so any number of them draws in the same time and none is lost.
import { themeColor } from "@diag/page/browser";
import { STATE_RADIX, type TimelineData } from "../src/model/timeline-data.ts";

export interface View {
  readonly begin: number;
  readonly end: number;
}

const PIXELS = { occupancy: 44, axis: 20, lanes: 512, tallestLane: 16, shortestLane: 2, tick: 110 };
const STATE_COLORS = ["--surface", "--idle", "--exec", "--wait", "--stall"] as const;

/** Reading a theme colour makes the browser lay out the page, so it is done once for each theme. */
export function readColors() {
  return {
    text: themeColor("--text"),
    faint: themeColor("--faint"),
    border: themeColor("--border"),
    /** Red, green and blue of each state. The first is the background. */
    states: Float32Array.from(
      STATE_COLORS.flatMap(
        (name) =>
          themeColor(name)
            .match(/[\d.]+/g)
            ?.slice(0, 3) ?? [],
      ),
      Number,
    ),
  };
}

export type Colors = ReturnType<typeof readColors>;

/** Returns a function that names the lane at a height in CSS pixels. */
export function paintTimeline(
  canvas: HTMLCanvasElement,
  data: TimelineData,
  view: View,
  colors: Colors,
): (y: number) => string | undefined {
  const { lanes } = data;
  const lanesPerRow = Math.ceil((lanes.length * PIXELS.shortestLane) / PIXELS.lanes);
  const rows = Math.ceil(lanes.length / lanesPerRow);
  const rowPixels = Math.min(Math.floor(PIXELS.lanes / rows), PIXELS.tallestLane);
  const top = PIXELS.occupancy + PIXELS.axis;
  const [width, height] = [canvas.clientWidth, top + rows * rowPixels];
  canvas.style.height = `${height}px`;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  if (context) {
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "12px system-ui, sans-serif";
    paintOccupancy(context, data.occupancy, view, width, colors);
    context.fillStyle = colors.faint;
    paintAxis(context, view, width);
    context.imageSmoothingEnabled = false;
    context.drawImage(paintLanes(lanes, lanesPerRow, view, width, colors.states), 0, top, width, rows * rowPixels);
    if (rowPixels > 3) for (let row = 1; row <= rows; row++) context.clearRect(0, top + row * rowPixels - 1, width, 1);
  }
  return (y) => lanes[Math.floor((y - top) / rowPixels) * lanesPerRow]?.label;
}

/** An image with one row of pixels for each `lanesPerRow` lanes. */
function paintLanes(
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

function paintAxis(context: CanvasRenderingContext2D, { begin, end }: View, width: number): void {
  const least = ((end - begin) * PIXELS.tick) / width;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = Math.max(power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10), 1);
  for (let cycle = Math.ceil(begin / step) * step; cycle < end; cycle += step) {
    const x = Math.round(((cycle - begin) * width) / (end - begin));
    context.fillRect(x, PIXELS.occupancy + 4, 1, PIXELS.axis - 4);
    context.fillText(cycle.toLocaleString("en"), x + 4, PIXELS.occupancy + 15);
  }
}
