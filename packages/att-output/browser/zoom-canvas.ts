import { onThemeChange } from "@diag/page/browser";
import { type Colors, readColors, type View } from "./canvas-parts.ts";
import { find, grouped } from "./page-parts.ts";

export interface ZoomOptions {
  paint(canvas: HTMLCanvasElement, view: View, colors: Colors): void;
  /** `y` is in CSS pixels, and `slack` is the cycles by which a pointer may miss. */
  describe(cycle: number, y: number, slack: number): string | undefined;
  pick(cycle: number, y: number, slack: number): void;
  /** Takes the view as text for the address, or nothing when all is shown. */
  onZoom(zoom: string | undefined): void;
}

const ZOOM_STEP = 2;
const PAN_STEP = 0.2;
const MIN_CYCLES = 32;
const CLICK_PIXELS = 3;
// Browsers limit how often the address may change.
const WHEEL_REST_MS = 150;

/** A canvas over cycles that zooms and pans, with the buttons and the readout beside it. */
export class ZoomCanvas {
  private readonly canvas: HTMLCanvasElement;
  private readonly readout: HTMLOutputElement;
  private readonly options: ZoomOptions;
  private all: View = { begin: 0, end: 1 };
  private view = this.all;
  private focus: number | undefined;
  private colors: Colors | undefined;
  private frame = 0;

  constructor(element: HTMLElement, options: ZoomOptions) {
    [this.canvas, this.readout, this.options] = [find(element, "canvas"), find(element, "output"), options];
    for (const button of element.querySelectorAll("button"))
      button.addEventListener("click", () => this.press(button.dataset.key ?? ""));
    this.canvas.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.press(event.key)) event.preventDefault();
    });
    this.followPointer();
    new ResizeObserver(() => this.redraw()).observe(element);
    onThemeChange(() => {
      this.colors = undefined;
      this.redraw();
    });
  }

  /** `zoom` is from the address. Keys and buttons zoom around the cycle `focus`, which is kept in view. */
  show(all: View, zoom: string | undefined, focus?: number): void {
    const [begin = Number.NaN, end = Number.NaN] = zoom?.split("_").map(Number) ?? [];
    [this.all, this.focus] = [{ begin: all.begin, end: Math.max(all.end, all.begin + 1) }, focus];
    if (end > begin && Number.isFinite(end - begin)) this.setView(begin, end - begin);
    else this.setView(all.begin, Infinity);
  }

  /** The zoom of the same width that has this cycle in view. */
  zoomWith(cycle: number): string | undefined {
    const { begin, end } = this.view;
    if (cycle < begin || cycle >= end) this.setView(cycle - (end - begin) / 2, end - begin);
    return this.zoom();
  }

  private zoom(): string | undefined {
    const { view, all } = this;
    return view.end - view.begin < all.end - all.begin
      ? `${Math.round(view.begin)}_${Math.round(view.end)}`
      : undefined;
  }

  private setView(wantedBegin: number, wantedCycles: number): void {
    const { all } = this;
    const cycles = Math.min(Math.max(wantedCycles, MIN_CYCLES), all.end - all.begin);
    const begin = Math.min(Math.max(wantedBegin, all.begin), all.end - cycles);
    this.view = { begin, end: begin + cycles };
    this.describeView();
    this.redraw();
  }

  /** Zooms in by `factor` around `anchor`, and moves by `shift`. Both are shares of the width. */
  private move(factor: number, anchor: number, shift = 0): void {
    const before = this.view.end - this.view.begin;
    const cycles = Math.min(Math.max(before / factor, MIN_CYCLES), this.all.end - this.all.begin);
    this.setView(this.view.begin + anchor * (before - cycles) + shift * before, cycles);
  }

  private press(key: string): boolean {
    const factor = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP, "0": 0 }[key];
    const shift = { ArrowLeft: -PAN_STEP, ArrowRight: PAN_STEP }[key];
    if (factor === undefined && shift === undefined) return false;
    const anchor = ((this.focus ?? Number.NaN) - this.view.begin) / (this.view.end - this.view.begin);
    this.move(factor ?? 1, anchor >= 0 && anchor <= 1 ? anchor : 0.5, shift);
    this.options.onZoom(this.zoom());
    return true;
  }

  private followPointer(): void {
    const { canvas, options } = this;
    const pointAt = ({ offsetX, offsetY }: MouseEvent): [number, number, number] => {
      const cyclesPerPixel = (this.view.end - this.view.begin) / canvas.clientWidth;
      return [this.view.begin + offsetX * cyclesPerPixel, offsetY, CLICK_PIXELS * cyclesPerPixel];
    };
    let drag: { x: number; view: View; hasMoved: boolean } | undefined;
    let resting: ReturnType<typeof setTimeout> | undefined;
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.move(ZOOM_STEP ** (-event.deltaY / 200), event.offsetX / canvas.clientWidth);
      clearTimeout(resting);
      resting = setTimeout(() => options.onZoom(this.zoom()), WHEEL_REST_MS);
    });
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      drag = { x: event.clientX, view: this.view, hasMoved: false };
    });
    canvas.addEventListener("pointermove", (event) => {
      const point = pointAt(event);
      if (drag && (drag.hasMoved || Math.abs(event.clientX - drag.x) > CLICK_PIXELS)) {
        const cycles = drag.view.end - drag.view.begin;
        drag.hasMoved = true;
        this.setView(drag.view.begin - ((event.clientX - drag.x) * cycles) / canvas.clientWidth, cycles);
      } else this.readout.value = [`cycle ${grouped(point[0])}`, options.describe(...point)].filter(Boolean).join(": ");
    });
    canvas.addEventListener("pointerup", (event) => {
      if (drag?.hasMoved) options.onZoom(this.zoom());
      else if (drag) options.pick(...pointAt(event));
    });
    canvas.addEventListener("lostpointercapture", () => {
      drag = undefined;
    });
    canvas.addEventListener("pointerleave", () => this.describeView());
  }

  private describeView(): void {
    this.readout.value = `cycles ${grouped(this.view.begin)} to ${grouped(this.view.end)}`;
  }

  private redraw(): void {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => {
      this.colors ??= readColors();
      if (this.canvas.clientWidth > 0) this.options.paint(this.canvas, this.view, this.colors);
    });
  }
}
