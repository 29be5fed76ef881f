import { join } from "node:path";
import {
  DiagError,
  missingPackage,
  type OptionNames,
  optionWarnings,
  TASK_OPTIONS,
  type TaskOptions,
  validate,
  type Warning,
} from "@diag/calls";
import { isReplaceable, PICTURE_FILE, writeFileOfKind } from "@diag/io/node";
import * as z from "zod";
import type { Comparison } from "../model/comparison.ts";
import { labeller } from "../model/tensor-result.ts";
import { type Figure, standaloneSvg, tensorFigure } from "../present/figures.ts";
import { tokenFigure } from "../present/overview-figures.ts";

/** Which pictures `writePictures` writes, and where. */
export interface PictureOptions extends TaskOptions {
  /** The PNG file for the heatmap of tensors by tokens. */
  readonly perToken?: string | undefined;
  /** The folder for a PNG of each tensor that has heatmaps. */
  readonly tensorDir?: string | undefined;
}

const KNOWN_OPTIONS: OptionNames<PictureOptions> = { ...TASK_OPTIONS, perToken: true, tensorDir: true };
const pathsSchema = z.object({ perToken: z.string().optional(), tensorDir: z.string().optional() });
/** The user did not choose these names, so an ending shows nothing. */
const UNNAMED_PICTURE = { ...PICTURE_FILE, ending: undefined };
const MAX_STEM_LENGTH = 60;

/**
 * Writes PNG files of a comparison that was made with `pictures`, and gives their paths. The list's
 * `warnings` name any option that is not known.
 *
 * @example
 * await writePictures(await compareDumps(baseline, target, { pictures: "all" }), { tensorDir: "pictures" });
 */
export async function writePictures(
  { tensors, setup }: Comparison,
  options: PictureOptions,
): Promise<
  string[] & {
    /** One for each option that is not known. */
    readonly warnings: readonly Warning[];
  }
> {
  const { perToken, tensorDir } = validate(pathsSchema, options, "writePictures", "invalid_option");
  options.signal?.throwIfAborted();
  if (!setup.config.pictures) throw new DiagError("invalid_option", "the comparison was made without pictures");
  const { default: sharp } = await import("sharp").catch((cause: unknown) => {
    throw missingPackage("PNG files need", "sharp", cause);
  });
  const written: string[] = [];
  const write = async (path: string, figure: Figure, title: string): Promise<void> => {
    options.signal?.throwIfAborted();
    const picture = sharp(Buffer.from(standaloneSvg(figure, title))).withExif({ IFD0: { Software: "diag tensor" } });
    await writeFileOfKind(path, PICTURE_FILE, await picture.png().toBuffer());
    written.push(path);
    options.onProgress?.({ label: "Drawing pictures", done: written.length });
  };
  if (perToken !== undefined) await write(perToken, tokenFigure(tensors), "Relative difference by tensor and token");
  const label = labeller(tensors);
  const taken = new Set<string>();
  for (const [index, tensor] of tensors.entries()) {
    if (tensorDir === undefined || !tensor.pictures?.maps) continue;
    const stem = label(tensor)
      .replace(/[^\p{L}\p{N}_=.-]+/gu, "_")
      .replace(/^\.|_$/g, "")
      .slice(-MAX_STEM_LENGTH);
    const isFree = async (name: string): Promise<boolean> =>
      !taken.has(name.toLowerCase()) && isReplaceable(join(tensorDir, `${name}.png`), UNNAMED_PICTURE);
    let name = stem;
    for (let suffix = index; name === "" || !(await isFree(name)); suffix++) name = `${stem}~${suffix}`;
    taken.add(name.toLowerCase());
    await write(
      join(tensorDir, `${name}.png`),
      tensorFigure(tensor.pictures.maps),
      `${label(tensor)}: ${tensor.status}`,
    );
  }
  const warnings = optionWarnings("writePictures", options, KNOWN_OPTIONS);
  // Not enumerable, so that the result still equals a plain list.
  return Object.defineProperty(Object.assign(written, { warnings }), "warnings", { enumerable: false });
}
