// Video without ffmpeg. A lossy WebP picture is one VP8 key frame in a RIFF wrapper, so such frames in a WebM
// container are a clip that browsers play and seek. It is larger than H.264, since no frame refers to another.
// WebM is EBML: each element is an id, a length and its content.
import { mapLimited } from "@diag/calls";
import type { Pixels } from "../../analyse/pixels/quantize.ts";
import { rawPicture } from "./pictures.ts";

const ID = {
  ebml: "1a45dfa3",
  docType: "4282",
  docTypeVersion: "4287",
  docTypeReadVersion: "4285",
  segment: "18538067",
  info: "1549a966",
  timestampScale: "2ad7b1",
  duration: "4489",
  muxingApp: "4d80",
  writingApp: "5741",
  tracks: "1654ae6b",
  trackEntry: "ae",
  trackNumber: "d7",
  trackUid: "73c5",
  trackType: "83",
  codec: "86",
  frameDuration: "23e383",
  video: "e0",
  width: "b0",
  height: "ba",
  cues: "1c53bb6b",
  cuePoint: "bb",
  cueTime: "b3",
  cuePositions: "b7",
  cueTrack: "f7",
  cueCluster: "f1",
  cluster: "1f43b675",
  timestamp: "e7",
  simpleBlock: "a3",
} as const;

const NANOSECONDS_PER_TICK = 1e6;
// Track 1, no time offset, a key frame.
const BLOCK_HEADER = Buffer.from([0x81, 0, 0, 0x80]);
const FRAMES_AT_ONCE = 4;

export async function encodeWebm(pixels: Pixels, fps: number, signal?: AbortSignal): Promise<Uint8Array> {
  const frameLength = pixels.bytes.length / pixels.frames;
  const times = Array.from({ length: pixels.frames }, (_, frame) => Math.round((1000 * frame) / fps));
  const clusters = await mapLimited(times, FRAMES_AT_ONCE, async (time, frame) => {
    signal?.throwIfAborted();
    const picture = await rawPicture(pixels.bytes.subarray(frame * frameLength, (frame + 1) * frameLength), pixels);
    const webp = await picture.removeAlpha().webp({ quality: 92, effort: 0 }).toBuffer();
    return element("cluster", integer("timestamp", time), element("simpleBlock", BLOCK_HEADER, vp8Frame(webp)));
  });
  const head = [infoElement((1000 * pixels.frames) / fps), tracksElement(pixels, fps)];
  // Every number takes eight bytes, so the index has the same length wherever the clusters turn out to start.
  const firstCluster = Buffer.concat([...head, cuesElement(times, clusters, 0)]).length;
  return Buffer.concat([
    element(
      "ebml",
      element("docType", Buffer.from("webm")),
      integer("docTypeVersion", 2),
      integer("docTypeReadVersion", 2),
    ),
    element("segment", ...head, cuesElement(times, clusters, firstCluster), Buffer.concat(clusters)),
  ]);
}

function vp8Frame(webp: Buffer): Buffer {
  const chunk = webp.indexOf("VP8 ", 12);
  return webp.subarray(chunk + 8, chunk + 8 + webp.readUInt32LE(chunk + 4));
}

function infoElement(durationTicks: number): Buffer {
  const duration = Buffer.alloc(8);
  duration.writeDoubleBE(durationTicks);
  const app = Buffer.from("diag");
  return element(
    "info",
    integer("timestampScale", NANOSECONDS_PER_TICK),
    element("duration", duration),
    element("muxingApp", app),
    element("writingApp", app),
  );
}

function tracksElement({ width, height }: Pixels, fps: number): Buffer {
  const video = element("video", integer("width", width), integer("height", height));
  const identity = [integer("trackNumber", 1), integer("trackUid", 1), integer("trackType", 1)];
  return element(
    "tracks",
    element(
      "trackEntry",
      ...identity,
      element("codec", Buffer.from("V_VP8")),
      integer("frameDuration", Math.round(1e9 / fps)),
      video,
    ),
  );
}

function cuesElement(times: readonly number[], clusters: readonly Buffer[], firstCluster: number): Buffer {
  let position = firstCluster;
  const points = clusters.map((cluster, frame) => {
    const place = element("cuePositions", integer("cueTrack", 1), integer("cueCluster", position));
    position += cluster.length;
    return element("cuePoint", integer("cueTime", Number(times[frame])), place);
  });
  return element("cues", Buffer.concat(points));
}

function element(name: keyof typeof ID, ...content: Buffer[]): Buffer {
  const length = eightBytes(content.reduce((total, part) => total + part.length, 0));
  // A leading 1 says that the length takes eight bytes.
  length[0] = 1;
  return Buffer.concat([Buffer.from(ID[name], "hex"), length, ...content]);
}

function integer(name: keyof typeof ID, value: number): Buffer {
  return element(name, eightBytes(value));
}

function eightBytes(value: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64BE(BigInt(value));
  return bytes;
}
