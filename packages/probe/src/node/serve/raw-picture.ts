import { storeTensor } from "@diag/tensor-files";
import { Frames } from "../../analyse/pixels/frames.ts";
import type { MergedStep } from "../../model/merged-step.ts";
import type { MediaItem } from "../../model/record.ts";
import { locate, type Store } from "../../model/store.ts";
import type { RawPicture } from "../../model/viewer-data.ts";

export type KeptPicture = MediaItem & { raw: NonNullable<MediaItem["raw"]> };

/** A step's pictures whose tensors were kept. */
export function keptPictures({ keys }: MergedStep): KeptPicture[] {
  const items = keys.flatMap(({ entries }) => entries.flatMap((entry) => entry.items));
  return items.filter((item): item is KeptPicture => item.type === "picture" && item.raw !== undefined);
}

export async function readRawPicture(store: Store, { raw }: KeptPicture): Promise<RawPicture> {
  const tensor = { dtype: raw.dtype, shape: raw.shape, data: await store.read(raw.file) };
  storeTensor(tensor, locate(store, raw.file));
  const frames = new Frames(tensor, raw.layout, locate(store, raw.file));
  const values = new Float64Array(frames.frameLength);
  frames.gather(raw.index, 0, values);
  return { channels: frames.channels, base64: Buffer.from(Float32Array.from(values).buffer).toString("base64") };
}
