import { expect, test } from "vitest";
import { MARK, marksSheet } from "../src/analyse/pixels/marks.ts";

test("marks that shrink to fit their sheet stay in their frames' cells, and none is lost", () => {
  const size = { width: 3001, height: 2001, channels: 3 };
  const pixels = [0, size.width * size.height - 1, size.width - 1];
  const frames = pixels.map((pixel, frame) => {
    const marks = new Uint8Array(size.width * size.height);
    marks[pixel] = MARK.nan;
    return { frame, nan: 1, inf: 0, marks };
  });
  const { width, height, bytes } = marksSheet(frames, size);
  const marked = [];
  for (let index = bytes.indexOf(255); index >= 0; index = bytes.indexOf(255, index + 4))
    marked.push([(index / 4) % width, Math.floor(index / 4 / width)]);
  expect(width * height).toBeLessThanOrEqual(4096 ** 2);
  expect(marked).toEqual([
    [0, 0],
    [width - 1, height / 2 - 1],
    [width / 2 - 1, height / 2],
  ]);
});
