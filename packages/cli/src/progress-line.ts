import type { Progress } from "@diag/calls";
import { inert, shorten } from "@diag/terminal";

const REDRAW_MS = 100;
const ERASE_LINE = "\r\x1b[K";

export interface ProgressLine {
  show(progress: Progress): void;
  clear(): void;
}

/** One line that is redrawn in place. It shows nothing unless `stream` is a terminal. */
export function createProgressLine(stream: NodeJS.WriteStream): ProgressLine {
  const enabled = stream.isTTY && process.env.TERM !== "dumb";
  let drawnAtMs = performance.now();
  let visible = false;
  return {
    show({ label, done, total }) {
      if (!enabled || performance.now() - drawnAtMs < REDRAW_MS) return;
      drawnAtMs = performance.now();
      visible = true;
      const amount = total ? `${String(Math.floor((100 * done) / total)).padStart(3)}%` : String(done);
      stream.write(ERASE_LINE + shorten(`${amount} ${inert(label)}`, (stream.columns || 80) - 1));
    },
    clear() {
      if (visible) stream.write(ERASE_LINE);
      visible = false;
    },
  };
}
