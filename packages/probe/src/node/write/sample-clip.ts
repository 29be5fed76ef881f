import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { withScratchFolder } from "@diag/io/node";
import type { Pixels } from "../../analyse/pixels/quantize.ts";
import { findFfmpeg } from "./h264.ts";

// Enough to tell flat and alike clips. Pixels are picked, not averaged, since averaging makes noise look flat.
const SIDE = 96;
const MAX_BYTES = 2 ** 30;

/** All frames of an MP4 at a small size. Nothing if there is no ffmpeg, or if it cannot read the clip. */
export async function sampleClip(bytes: Uint8Array, signal?: AbortSignal): Promise<Pixels | undefined> {
  const ffmpeg = await findFfmpeg();
  if (!ffmpeg) return undefined;
  return withScratchFolder("diag-probe-", async (scratch) => {
    const file = join(scratch, "clip.mp4");
    await writeFile(file, bytes);
    const output = `-vf scale=${SIDE}:${SIDE}:flags=neighbor -f rawvideo -pix_fmt rgb24 pipe:1`.split(" ");
    const args = ["-v", "error", "-xerror", "-nostdin", "-f", "mp4", "-i", file, ...output];
    const decoded = await promisify(execFile)(ffmpeg, args, { encoding: "buffer", maxBuffer: MAX_BYTES, signal }).catch(
      () => signal?.throwIfAborted(),
    );
    const frames = (decoded?.stdout.length ?? 0) / (3 * SIDE * SIDE);
    return decoded && frames >= 1
      ? { width: SIDE, height: SIDE, channels: 3, frames, bytes: decoded.stdout }
      : undefined;
  });
}
