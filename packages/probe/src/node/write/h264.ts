import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { DiagError } from "@diag/calls";
import { withScratchFolder } from "@diag/io/node";
import type { Pixels } from "../../analyse/pixels/quantize.ts";

const PIXEL_FORMATS: Readonly<Record<number, string>> = { 1: "gray", 3: "rgb24", 4: "rgba" };

// Browsers play 4:2:0 only, which needs even sides. The tags keep them from guessing the colours.
const FILTERS = "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:out_range=tv,format=yuv420p";
const ENCODING =
  "-c:v libx264 -preset veryfast -crf 17 -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -movflags +faststart";

const knownPrograms = new Map<string, Promise<boolean>>();

/** The ffmpeg that `DIAG_FFMPEG` names or that is on PATH, if it can write H.264. */
export async function findFfmpeg(): Promise<string | undefined> {
  const program = process.env.DIAG_FFMPEG || "ffmpeg";
  const key = `${program} ${process.env.PATH}`;
  const canEncode =
    knownPrograms.get(key) ??
    promisify(execFile)(program, ["-hide_banner", "-encoders"]).then(
      ({ stdout }) => stdout.includes(" libx264 "),
      () => false,
    );
  knownPrograms.set(key, canEncode);
  return (await canEncode) ? program : undefined;
}

/** An MP4, with odd sides padded by one pixel at the right or the bottom. */
export async function encodeH264(
  ffmpeg: string,
  pixels: Pixels,
  fps: number,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  // MP4's index is written last and moved to the front, which a pipe cannot do.
  return withScratchFolder("diag-probe-", async (scratch) => {
    const output = join(scratch, "clip.mp4");
    const input = `-f rawvideo -pix_fmt ${PIXEL_FORMATS[pixels.channels]} -s ${pixels.width}x${pixels.height} -r ${fps} -i pipe:0`;
    const args = [...`-v error ${input} -vf ${FILTERS} ${ENCODING}`.split(" "), output];
    const child = spawn(ffmpeg, args, { stdio: ["pipe", "ignore", "pipe"], signal });
    // If ffmpeg stops reading, its exit code says why.
    child.stdin.on("error", () => undefined).end(pixels.bytes);
    const [complaint] = await Promise.all([text(child.stderr), once(child, "close")]);
    const clip = child.exitCode === 0 ? await readFile(output).catch(() => undefined) : undefined;
    if (clip?.length) return clip;
    throw new DiagError(
      "encode_failed",
      `${ffmpeg} could not encode a clip: ${complaint.trim().split("\n").at(-1) || "it said nothing"}`,
    );
  });
}
