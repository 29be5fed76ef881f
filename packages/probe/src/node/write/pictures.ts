import { missingPackage } from "@diag/calls";
import type { Sharp } from "sharp";
import type { FrameSize } from "../../analyse/pixels/frames.ts";
import type { PictureFormat } from "../../model/record.ts";

// Artefacts of the codec must not pass for artefacts of the model, hence high quality and full-size colour.
const QUALITY = 92;

/** sharp loads 18 MB of native code, so only once a picture is needed. */
export async function loadSharp(): Promise<typeof import("sharp").default> {
  try {
    return (await import("sharp")).default;
  } catch (cause) {
    throw missingPackage("pictures need", "sharp", cause);
  }
}

export async function rawPicture(bytes: Uint8Array, { width, height, channels }: FrameSize): Promise<Sharp> {
  const sharp = await loadSharp();
  return sharp(bytes, {
    raw: { width, height, channels: channels === 1 ? 1 : channels === 3 ? 3 : 4 },
    limitInputPixels: false,
  });
}

export async function encodePicture(bytes: Uint8Array, size: FrameSize, format: PictureFormat): Promise<Uint8Array> {
  const picture = await rawPicture(bytes, size);
  if (size.channels === 1) picture.toColourspace("b-w");
  if (format === "png") return picture.png().toBuffer();
  if (format === "webp") return picture.webp({ quality: QUALITY, smartSubsample: true }).toBuffer();
  return picture.jpeg({ quality: QUALITY, chromaSubsampling: "4:4:4", optimiseCoding: false }).toBuffer();
}
