import type { JSX } from "preact";
import { dataName, type RawPicture, type ViewerPage } from "../src/model/viewer-data.ts";
import { loadData, useLoaded } from "./load.ts";
import type { Sample } from "./sample.ts";
import { shortNumber } from "./short-number.ts";
import type { Point } from "./spot.ts";

/** The pixel at a point, with its values if the tensor was kept. */
export function PixelReadout({ page, sample, point }: { page: ViewerPage; sample: Sample; point: Point }): JSX.Element {
  const { side, item } = sample;
  const name = item.raw && item.type === "picture" ? dataName.raw(side.run, item.file) : undefined;
  // A picture's values never change, however its run grows.
  const atRest = { ...page, runs: [] };
  const { data, error, isCurrent } = useLoaded(atRest, name, async () => {
    const { channels, base64 } = await loadData<RawPicture>(atRest, side.run, name ?? "");
    return { channels, values: new Float32Array(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)).buffer) };
  });
  const x = Math.min(item.width - 1, Math.floor(point.across * item.width));
  const y = Math.min(item.height - 1, Math.floor(point.down * item.height));
  const start = (y * item.width + x) * (data?.channels ?? 0);
  const values = data && Array.from(data.values.subarray(start, start + data.channels), shortNumber).join(", ");
  return (
    <output>
      x {x}, y {y}: {!name ? "no raw values were kept" : isCurrent ? (error ?? values) : "…"}
    </output>
  );
}
