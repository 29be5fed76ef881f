import { constants } from "node:fs";
import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import {
  fileError,
  isDiagError,
  mapLimited,
  type OptionNames,
  optionWarnings,
  systemCode,
  TASK_OPTIONS,
  type TaskOptions,
} from "@diag/calls";
import type { StepDigest } from "../analyse/steps/digest.ts";
import { indexOf, overviewOf, startingStep } from "../analyse/steps/overview.ts";
import { digestRun } from "../digest-run.ts";
import { listSteps } from "../formats/run/run.ts";
import { fewOfEach } from "../model/few-warnings.ts";
import { mediaOf } from "../model/record.ts";
import { type Transfer, transferOf } from "../model/results.ts";
import type { StepLocation } from "../model/run-layout.ts";
import type { Store } from "../model/store.ts";
import { DATA_CALLBACK, dataName, mediaUrl, type RunIndex, type ViewerData } from "../model/viewer-data.ts";
import { renderViewer } from "../present/viewer-page.ts";
import { judgeStep } from "../rules/judge-step.ts";
import { verdictOf } from "../rules/verdict.ts";
import { keptPictures, readRawPicture } from "./serve/raw-picture.ts";
import { withRun } from "./store/open-run.ts";
import { STORE_OPTIONS, type StoreOptions } from "./store/open-store.ts";
import { encodingReader } from "./write/encode-pending.ts";
import { EXPORT_PAGE, replaceExport } from "./write/export-folder.ts";

/** The options of `exportRun`. */
export interface ExportRunOptions extends StoreOptions, TaskOptions {
  /** A second run, for the wipe between two runs. */
  readonly against?: string | undefined;
}

const COPIES_AT_ONCE = 8;

const OPTIONS: OptionNames<ExportRunOptions> = { ...STORE_OPTIONS, ...TASK_OPTIONS, against: true };

/**
 * Writes a run as a static gallery that can be moved and opened from disk. `out` must be absent, empty or an
 * earlier export, and is replaced whole. Raw tensors are encoded first.
 *
 * @example
 * const { destination } = await exportRun("runs/fox", "gallery");
 */
export async function exportRun(run: string, out: string, options: ExportRunOptions = {}): Promise<Transfer> {
  const { against } = options;
  return withRun(run, options, (store) =>
    against === undefined
      ? exportAll([store], out, options)
      : withRun(against, options, (other) => exportAll([store, other], out, options)),
  );
}

async function exportAll(stores: readonly Store[], out: string, options: ExportRunOptions): Promise<Transfer> {
  const result = transferOf("export", join(out, EXPORT_PAGE));
  await replaceExport(out, async (draft) => {
    const runs: RunIndex[] = [];
    for (const store of stores) runs.push(await exportOne(store, runs.length, draft, result, options));
    await writeFile(join(draft, EXPORT_PAGE), renderViewer({ live: false, runs }));
  });
  return { ...result, warnings: [...optionWarnings("exportRun", options, OPTIONS), ...fewOfEach(result.warnings)] };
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

  const reader = encodingReader(store, options);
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
    return judgeStep(merged, sighting);
  };
  const digests = await digestRun(locations, exportStep, { ...options, label: "Exporting", awaitsRanks: true });
  const unread = digests.flatMap(({ warnings }) => warnings);
  result.failed += unread.length;
  result.warnings = result.warnings.concat(unread);
  await writeData(dataName.overview(nth), overviewOf(digests, verdictOf(digests, {})));
  result.steps += locations.length;
  result.warnings.push(...reader.warnings);
  return indexOf(store.name, locations, startingStep(digests), 0);
}

async function copyOut(store: Store, file: string, target: string): Promise<void> {
  const source = store.fileOf?.(file);
  if (source === undefined) return writeFile(target, await store.read(file));
  await copyFile(source, target, constants.COPYFILE_FICLONE).catch((error: unknown) => {
    throw systemCode(error) === "ENOENT" ? fileError(source, error) : error;
  });
}
