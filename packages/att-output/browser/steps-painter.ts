// One wave's instructions as bars, in a track for each kind.
import { AXIS_PIXELS, type Colors, paintAxis, sizedContext, type View } from "./canvas-parts.ts";
import { type Step, TRACKS } from "./wave-steps.ts";

// As in page.css.
const TRACK_PIXELS = 24;
const PIXELS = { bar: 20, underline: 4, label: 36, thinnest: 0.25 };
const TINT = 0.3;

/** The index of the nearest instruction in the track at this height, or -1. */
export function stepAt(steps: readonly Step[], cycle: number, y: number, slack: number): number {
  const wanted = Math.floor((y - AXIS_PIXELS) / TRACK_PIXELS);
  let [nearest, least] = [-1, slack];
  for (const [index, { track, begin, cycles }] of steps.entries()) {
    const distance = Math.max(begin - cycle, cycle - begin - cycles);
    if (track === wanted && distance < least) [nearest, least] = [index, distance];
  }
  return nearest;
}

export function paintSteps(
  canvas: HTMLCanvasElement,
  steps: readonly Step[],
  chosen: Step | undefined,
  view: View,
  colors: Colors,
): void {
  const context = sizedContext(canvas, AXIS_PIXELS + TRACKS.length * TRACK_PIXELS);
  if (!context) return;
  const width = canvas.clientWidth;
  const xOf = (cycle: number): number =>
    Math.min(Math.max(((cycle - view.begin) * width) / (view.end - view.begin), -2), width + 2);
  const yOf = (track: number): number => AXIS_PIXELS + track * TRACK_PIXELS + (TRACK_PIXELS - PIXELS.bar) / 2;
  paintAxis(context, view, width, 0, colors);
  context.fillStyle = colors.border;
  for (const track of TRACKS.keys()) context.fillRect(0, AXIS_PIXELS + (track + 1) * TRACK_PIXELS - 1, width, 1);
  for (const { isa, track, begin, stall, cycles } of steps) {
    if (begin + cycles < view.begin || begin > view.end) continue;
    const [left, issue, right, y] = [xOf(begin), xOf(begin + stall), xOf(begin + cycles), yOf(track)];
    const hasLabel = right - left >= PIXELS.label;
    const isWaiting = ["wait", "barrier"].includes(TRACKS[track]?.name ?? "");
    const fill = (from: number, to: number, color: string): void => {
      const length = Math.max(to - from - (to === right && right - left > 4 ? 1 : 0), PIXELS.thinnest);
      [context.fillStyle, context.globalAlpha] = [color, hasLabel ? TINT : 1];
      context.fillRect(from, y, length, PIXELS.bar);
      context.globalAlpha = 1;
      if (hasLabel) context.fillRect(from, y + PIXELS.bar - PIXELS.underline, length, PIXELS.underline);
    };
    if (stall > 0) fill(left, issue, isWaiting ? colors.wait : colors.stall);
    fill(issue, right, isWaiting ? colors.wait : colors.exec);
    if (!hasLabel) continue;
    const letters = Math.floor((right - left - 6) / context.measureText("0").width);
    context.fillStyle = colors.text;
    context.fillText(isa.length > letters ? `${isa.slice(0, letters - 1)}…` : isa, Math.max(left, 0) + 3, y + 12);
  }
  if (!chosen) return;
  context.strokeStyle = colors.text;
  const [left, right] = [xOf(chosen.begin), xOf(chosen.begin + chosen.cycles)];
  if (right > 0 && left < width) context.strokeRect(left - 1, yOf(chosen.track) - 1, right - left + 2, PIXELS.bar + 2);
}
