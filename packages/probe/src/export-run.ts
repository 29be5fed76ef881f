import { constants } from "node:fs";
import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileError, isDiagError, mapLimited, systemCode, type TaskOptions } from "@diag/calls";
import { digestStep, type StepDigest } from "./analyse/digest.ts";
import { fewOfEach } from "./analyse/findings.ts";
import { overviewOf, startingStep } from "./analyse/overview.ts";
import { digestRun } from "./digest-run.ts";
import { EXPORT_PAGE, replaceExport } from "./export-folder.ts";
import { mediaOf } from "./model/record.ts";
import { type Transfer, transferOf } from "./model/results.ts";
import type { StepLocation } from "./model/run-layout.ts";
import { DATA_CALLBACK, dataName, mediaUrl, type RunIndex, type ViewerData } from "./model/viewer-data.ts";
import { indexOf, renderViewer } from "./present/viewer-page.ts";
import { keptPictures, readRawPicture } from "./read/raw-picture.ts";
import { listSteps, openRun } from "./read/run.ts";
import { StepReader } from "./step-reader.ts";
import type { StoreOptions } from "./store/open-store.ts";
import type { Store } from "./store/store.ts";

/** The options of `exportRun`. */
export interface ExportRunOptions extends StoreOptions, TaskOptions {
  /** A second run, for the wipe between two runs. */
  readonly against?: string | undefined;
}

const COPIES_AT_ONCE = 8;

/**
 * Writes a run as a static gallery that can be moved and opened from disk. `out` must be absent, empty or an
 * earlier export, and is replaced whole. Raw tensors are encoded first.
 *
 * @example
 * const { destination } = await exportRun("runs/fox", "gallery");
 */
export async function exportRun(run: string, out: string, options: ExportRunOptions = {}): Promise<Transfer> {
  const stores = [
    await openRun(run, options),
    ...(options.against === undefined ? [] : [await openRun(options.against, options)]),
  ];
  const result = transferOf("export", join(out, EXPORT_PAGE));
  await replaceExport(out, async (draft) => {
    const runs: RunIndex[] = [];
    for (const store of stores) runs.push(await exportOne(store, runs.length, draft, result, options));
    await writeFile(join(draft, EXPORT_PAGE), renderViewer({ live: false, runs }));
  });
  return { ...result, warnings: fewOfEach(result.warnings) };
}

async function exportOne(
  store: Store,
  nth: number,
  draft: string,
  result: Transfer,
  options: ExportRunOptions,
): Promise<RunIndex> {
  const writeData = async (name: string, data: ViewerData): Promise<void> => {
    await mkdir(dirname(join(draft, name)), { recursive: true });
    // Parsed from a string, since in an object literal a key called __proto__ would vanish.
    await writeFile(
      join(draft, `${name}.js`),
      `${DATA_CALLBACK}(${JSON.stringify(name)}, JSON.parse(${JSON.stringify(JSON.stringify(data))}));`,
    );
  };
  const noteMissing = (error: unknown): void => {
    if (!isDiagError(error) || !["not_found", "invalid_tensor"].includes(error.code)) throw error;
    result.failed++;
    result.warnings.push({ code: "missing_file", message: `${error.message}.` });
  };

  const reader = new StepReader(store, options);
  const locations = await listSteps(store);
  const copied = new Set<string>();
  // A step is exported again when a late rank arrives.
  const isNew = (name: string): boolean => !copied.has(name) && Boolean(copied.add(name));
  const exportStep = async (location: StepLocation): Promise<StepDigest> => {
    const { merged, sighting } = await reader.sight(location);
    await writeData(dataName.step(nth, merged.phase, merged.step), merged);
    for (const folder of location.folders) await mkdir(join(draft, mediaUrl(nth, folder)), { recursive: true });
    const media = mediaOf(merged.keys.flatMap(({ entries }) => entries));
    await mapLimited(media.filter(isNew), COPIES_AT_ONCE, (file) =>
      copyOut(store, file, join(draft, mediaUrl(nth, file))).then(() => result.files++, noteMissing),
    );
    for (const picture of keptPictures(merged).filter(({ file }) => isNew(dataName.raw(nth, file)))) {
      await readRawPicture(store, picture).then((raw) => writeData(dataName.raw(nth, picture.file), raw), noteMissing);
    }
    return digestStep(merged, sighting);
  };
  const digests = await digestRun(locations, exportStep, { ...options, label: "Exporting", awaitsRanks: true });
  const unread = digests.flatMap(({ warnings }) => warnings);
  result.failed += unread.length;
  result.warnings = result.warnings.concat(unread);
  await writeData(dataName.overview(nth), overviewOf(digests, {}));
  result.steps += locations.length;
  result.warnings.push(...reader.warnings);
  return indexOf(store, locations, startingStep(digests), 0);
}

async function copyOut(store: Store, file: string, target: string): Promise<void> {
  if (store.folder === undefined) return writeFile(target, await store.read(file));
  const source = join(store.folder, file);
  await copyFile(source, target, constants.COPYFILE_FICLONE).catch((error: unknown) => {
    throw systemCode(error) === "ENOENT" ? fileError(source, error) : error;
  });
}
