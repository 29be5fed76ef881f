import { onThemeChange } from "@diag/page/browser";
import type { TimelineData } from "../src/model/timeline-data.ts";
import { paintTimeline, readColors, type View } from "./timeline-painter.ts";

const ZOOM_STEP = 2;
const PAN_STEP = 0.2;
const MIN_CYCLES = 32;

/** Makes the canvas in `element` a timeline that zooms and pans. */
export function mountTimeline(element: HTMLElement, data: TimelineData): void {
  const canvas = element.querySelector("canvas");
  const readout = element.querySelector("output");
  if (!canvas || !readout) return;
  const waves = data.lanes.flatMap((lane) => lane.waves);
  const all: View = {
    begin: waves.reduce((least, { begin }) => Math.min(least, begin), data.occupancy.begin),
    end: waves.reduce((most, { end }) => Math.max(most, end), data.occupancy.end),
  };
  let view = all;
  let colors = readColors();
  let laneAt: (y: number) => string | undefined = () => undefined;
  let frame = 0;

  const describe = (): string => `cycles ${grouped(view.begin)} to ${grouped(view.end)}`;
  const redraw = (): void => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => {
      if (canvas.clientWidth > 0) laneAt = paintTimeline(canvas, data, view, colors);
      readout.value = describe();
    });
  };
  /** Zooms in by `factor` around `anchor`, and moves by `shift`. Both are shares of the width. */
  const move = (factor: number, anchor = 0.5, shift = 0): void => {
    const before = view.end - view.begin;
    const cycles = Math.min(Math.max(before / factor, MIN_CYCLES), all.end - all.begin);
    const wanted = view.begin + anchor * (before - cycles) + shift * before;
    const begin = Math.min(Math.max(wanted, all.begin), all.end - cycles);
    view = { begin, end: begin + cycles };
    redraw();
  };
  const actions: Record<string, () => void> = {
    "+": () => move(ZOOM_STEP),
    "=": () => move(ZOOM_STEP),
    "-": () => move(1 / ZOOM_STEP),
    "0": () => move(0),
    ArrowLeft: () => move(1, 0, -PAN_STEP),
    ArrowRight: () => move(1, 0, PAN_STEP),
  };
  const shareOf = (event: MouseEvent): number => event.offsetX / canvas.clientWidth;

  for (const button of element.querySelectorAll("button")) {
    button.addEventListener("click", () => actions[button.dataset.key ?? ""]?.());
  }
  canvas.addEventListener("keydown", (event) => {
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actions[event.key];
    if (action) event.preventDefault();
    action?.();
  });
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    move(ZOOM_STEP ** (-event.deltaY / 200), shareOf(event));
  });
  canvas.addEventListener("dblclick", (event) => move(ZOOM_STEP, shareOf(event)));
  canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
  canvas.addEventListener("pointermove", (event) => {
    const cycle = grouped(view.begin + shareOf(event) * (view.end - view.begin));
    if (event.buttons === 1) move(1, 0, -event.movementX / canvas.clientWidth);
    else readout.value = `${laneAt(event.offsetY) ?? "occupancy"}, cycle ${cycle}`;
  });
  canvas.addEventListener("pointerleave", () => {
    readout.value = describe();
  });
  new ResizeObserver(redraw).observe(element);
  onThemeChange(() => {
    colors = readColors();
    redraw();
  });
}

function grouped(cycles: number): string {
  return Math.round(cycles).toLocaleString("en");
}
