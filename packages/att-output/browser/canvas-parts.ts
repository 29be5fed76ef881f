import { themeColor } from "@diag/page/browser";

export interface View {
  readonly begin: number;
  readonly end: number;
}

export const AXIS_PIXELS = 20;
const TICK_PIXELS = 110;
export const STATE_COLORS = ["--surface", "--idle", "--exec", "--wait", "--stall"] as const;

/** Reading a theme colour makes the browser lay out the page, so it is done once for each theme. */
export function readColors() {
  return {
    text: themeColor("--text"),
    faint: themeColor("--faint"),
    border: themeColor("--border"),
    exec: themeColor("--exec"),
    wait: themeColor("--wait"),
    stall: themeColor("--stall"),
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

/** Clears the canvas and sets its height. The context counts in CSS pixels. */
export function sizedContext(canvas: HTMLCanvasElement, height: number): CanvasRenderingContext2D | null {
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context?.scale(devicePixelRatio, devicePixelRatio);
  return context && Object.assign(context, { font: "12px ui-monospace, Menlo, Consolas, monospace", lineWidth: 2 });
}

export function paintAxis(
  context: CanvasRenderingContext2D,
  { begin, end }: View,
  width: number,
  top: number,
  colors: Colors,
): void {
  context.fillStyle = colors.faint;
  const least = ((end - begin) * TICK_PIXELS) / width;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = Math.max(power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10), 1);
  for (let cycle = Math.ceil(begin / step) * step; cycle < end; cycle += step) {
    const x = Math.round(((cycle - begin) * width) / (end - begin));
    context.fillRect(x, top + 4, 1, AXIS_PIXELS - 4);
    const label = cycle.toLocaleString("en");
    // A number that is cut off reads as another.
    if (x + 4 + context.measureText(label).width <= width) context.fillText(label, x + 4, top + 15);
  }
}
