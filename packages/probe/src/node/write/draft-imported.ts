import { DiagError } from "@diag/calls";
import { bytesOf } from "@diag/io";
import { draftArray, statisticsOf } from "../../analyse/drafts/draft-array.ts";
import type { Drafting } from "../../analyse/drafts/drafting.ts";
import { appearanceOf } from "../../analyse/pixels/appearance.ts";
import { readTensorFile } from "../../formats/tensor-file.ts";
import { readWav } from "../../formats/wav.ts";
import type { ImportedFile } from "../../model/imported.ts";
import type { Item, MediaItem } from "../../model/record.ts";
import { loadSharp } from "./pictures.ts";
import { sampleClip } from "./sample-clip.ts";

// By the first bytes, since SCEPTER writes JPEG under any extension.
const SIGNATURES = [
  ["jpg", /^\xff\xd8\xff/],
  ["png", /^\x89PNG/],
  ["gif", /^GIF8/],
  ["webp", /^RIFF....WEBP/s],
  ["wav", /^RIFF....WAVE/s],
  ["mp4", /^....ftyp/s],
] as const;

/** An item for a file of another tool's. Pictures and clips are copied as they are, never encoded again. */
export async function draftImported(file: ImportedFile, key: string, drafting: Drafting): Promise<Item> {
  const { path, label, name, content } = file;
  if ("kind" in content && content.name.endsWith(".npy")) {
    return { ...draftArray({ path, tensor: readTensorFile(content) }, key, drafting), label };
  }
  const bytes = "kind" in content ? bytesOf(content) : content;
  if (bytes.length === 0) throw new DiagError("empty_file", `${name}: the file is empty`);
  const head = Buffer.from(bytes.subarray(0, 12)).toString("latin1");
  const [extension] = SIGNATURES.find(([, signature]) => signature.test(head)) ?? [];
  if (extension === undefined) throw new DiagError("wrong_format", `${name}: not a picture, a clip or a sound`);
  if (extension === "wav") {
    const { sampleRate, channels, samples } = readWav(bytes, name);
    const sound = {
      sampleRate,
      dtype: "int16",
      shape: [channels, Math.floor(samples.length / channels)],
      ...statisticsOf(samples),
    };
    return { type: "array", file: drafting.addFile(key, extension, async () => bytes), path, label, ...sound };
  }

  const [frames = 0, height = 0, width = 0] = file.clipSize ?? [];
  const sampled = extension === "mp4" ? await sampleClip(bytes, drafting.options.signal) : undefined;
  const appearance = sampled && (await appearanceOf(sampled, drafting.options.hasher, drafting.pace));
  const described =
    extension === "mp4"
      ? ({ type: "clip", frames, height, width, appearance } as const)
      : await describePicture(bytes, name, drafting);
  const stored = drafting.addFile(key, extension, async () => bytes);
  return { ...described, file: stored, path, label, dtype: "uint8", range: [0, 255], nan: 0, inf: 0, clipped: 0 };
}

async function describePicture(
  bytes: Uint8Array,
  name: string,
  drafting: Drafting,
): Promise<Pick<MediaItem, "type" | "frames" | "width" | "height" | "appearance">> {
  const sharp = await loadSharp();
  const { data, info } = await sharp(bytes, { animated: true })
    .raw()
    .toBuffer({ resolveWithObject: true })
    .catch((cause: unknown) =>
      Promise.reject(new DiagError("wrong_format", `${name}: the picture is damaged`, { cause })),
    );
  // An animation comes as one strip of all its frames, and is judged by all of them.
  const { width, channels, pages: frames = 1, pageHeight: height = info.height } = info;
  const appearance = await appearanceOf(
    { width, height, channels, frames, bytes: data },
    drafting.options.hasher,
    drafting.pace,
  );
  return { type: "picture", frames: 1, width, height, appearance };
}
