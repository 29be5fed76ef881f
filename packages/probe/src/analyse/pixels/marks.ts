// NaN and Inf have no colour, so transparent pictures that lie over the media mark them.
import type { FrameSize } from "./frames.ts";

export const MARK = { nan: 1, inf: 2 } as const;
const COLOURS = { nan: [255, 0, 255, 255], inf: [0, 255, 255, 255] } as const;
// Browsers on phones decode no larger picture than this.
const MAX_SHEET_PIXELS = 4096 ** 2;

/** A frame that holds NaN or Inf. */
export interface BadFrame {
  readonly frame: number;
  nan: number;
  inf: number;
  /** For each pixel, 0 or its {@link MARK}. */
  readonly marks: Uint8Array;
}

export interface Rgba extends FrameSize {
  readonly bytes: Uint8Array;
}

/** One picture, opaque wherever any frame has a mark. */
export function allMarks(frames: readonly BadFrame[], { width, height }: FrameSize): Rgba {
  const bytes = new Uint8Array(4 * width * height);
  for (const { marks } of frames) paint(marks, bytes, (pixel) => pixel);
  return { width, height, channels: 4, bytes };
}

export function sheetColumns(frames: readonly BadFrame[]): number {
  return Math.ceil(Math.sqrt(frames.length));
}

/** The frames' marks in the cells of a grid, row by row. If they must shrink to fit, marks merge and none is lost. */
export function marksSheet(frames: readonly BadFrame[], { width, height }: FrameSize): Rgba {
  const columns = sheetColumns(frames);
  const rows = Math.ceil(frames.length / columns);
  const scale = Math.min(1, Math.sqrt(MAX_SHEET_PIXELS / (columns * width * rows * height)));
  const [cellWidth, cellHeight] = [Math.max(1, Math.floor(scale * width)), Math.max(1, Math.floor(scale * height))];
  const bytes = new Uint8Array(4 * columns * cellWidth * rows * cellHeight);
  for (const [cell, { marks }] of frames.entries()) {
    const [left, top] = [(cell % columns) * cellWidth, Math.floor(cell / columns) * cellHeight];
    paint(marks, bytes, (pixel) => {
      const x = left + Math.floor(((pixel % width) * cellWidth) / width);
      const y = top + Math.floor((Math.floor(pixel / width) * cellHeight) / height);
      return y * columns * cellWidth + x;
    });
  }
  return { width: columns * cellWidth, height: rows * cellHeight, channels: 4, bytes };
}

function paint(marks: Uint8Array, bytes: Uint8Array, placeOf: (pixel: number) => number): void {
  for (let pixel = 0; pixel < marks.length; pixel++) {
    const mark = marks[pixel];
    if (mark) bytes.set(mark === MARK.nan ? COLOURS.nan : COLOURS.inf, 4 * placeOf(pixel));
  }
}
