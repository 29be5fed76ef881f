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
import { distinctAscending, minBy } from "@diag/stats";
import { thinned } from "../analyse/steps/charts.ts";
import { indexOf } from "../analyse/steps/run-index.ts";
import { fewOfEach } from "../model/few-warnings.ts";
import type { MergedStep } from "../model/merged-step.ts";
import { mediaOf, PHASES, type Phase } from "../model/record.ts";
import { type Transfer, transferOf } from "../model/results.ts";
import { lastSave } from "../model/schedule.ts";
import type { Store } from "../model/store.ts";
import {
  DATA_CALLBACK,
  dataName,
  mediaUrl,
  type Overview,
  type RunIndex,
  type ViewerData,
} from "../model/viewer-data.ts";
import { curveParts, outlineOf } from "../present/outline.ts";
import { renderViewer } from "../present/viewer-page.ts";
import { Survey } from "../survey.ts";
import { surveyWhole } from "../survey-whole.ts";
import { viewedStep } from "../viewed-step.ts";
import { keptPictures, readRawPicture } from "./serve/raw-picture.ts";
import { withRun } from "./store/open-run.ts";
import { STORE_OPTIONS, type StoreOptions } from "./store/open-store.ts";
import { encodingReader } from "./write/encode-pending.ts";
import { EXPORT_PAGE, replaceExport } from "./write/export-folder.ts";

/** The options of `exportRun`. */
export interface ExportRunOptions extends StoreOptions, TaskOptions {
  /** A second run to compare with. */
  readonly against?: string | undefined;
}

const COPIES_AT_ONCE = 8;
// Each exported step is a file. The charts and findings cover all steps all the same.
const MAX_LOGGED_STEPS = 1000;
const SAVES_OF_A_RARE_KEY = 100;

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
    for (const store of stores) runs.push(await exportOne(store, runs, draft, result, options));
    await writeFile(join(draft, EXPORT_PAGE), renderViewer({ live: false, runs }));
  });
  return { ...result, warnings: [...optionWarnings("exportRun", options, OPTIONS), ...fewOfEach(result.warnings)] };
}

async function exportOne(
  store: Store,
  earlier: readonly RunIndex[],
  draft: string,
  result: Transfer,
  options: ExportRunOptions,
): Promise<RunIndex> {
  const nth = earlier.length;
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
  const survey = new Survey(reader, { ...options, withCharts: true });
  const copied = new Set<string>();
  // A step is exported again when a late rank arrives.
  const isNew = (name: string): boolean => !copied.has(name) && Boolean(copied.add(name));
  const exportStep = async (merged: MergedStep): Promise<void> => {
    await writeData(dataName.step(nth, merged.phase, merged.step), viewedStep(merged));
    const media = mediaOf(merged.keys.flatMap(({ entries }) => entries));
    for (const folder of new Set(media.map(dirname)))
      await mkdir(join(draft, mediaUrl(nth, folder)), { recursive: true });
    await mapLimited(media.filter(isNew), COPIES_AT_ONCE, (file) =>
      copyOut(store, file, join(draft, mediaUrl(nth, file))).then(() => result.files++, noteMissing),
    );
    for (const picture of keptPictures(merged).filter(({ file }) => isNew(dataName.raw(nth, file)))) {
      await readRawPicture(store, picture).then((raw) => writeData(dataName.raw(nth, picture.file), raw), noteMissing);
    }
  };
  const verdict = await surveyWhole(survey, { ...options, label: "Exporting", onRead: exportStep });
  const unread = verdict.gaps?.filter(({ code }) => code === "unreadable_record" || code === "not_encoded") ?? [];
  result.failed += unread.reduce((total, { count }) => total + count, 0);
  result.warnings.push(
    ...verdict.warnings.filter(({ code }) => unread.some((gap) => gap.code === code)),
    ...reader.warnings,
  );
  const overview = survey.overview(verdict);
  await writeData(dataName.outline(nth), outlineOf(overview));
  for (const phase of PHASES) {
    const parts = overview.phases[phase] ? curveParts(overview.phases[phase]) : [];
    for (const [part, curves] of parts.entries()) await writeData(dataName.curves(nth, phase, part), curves);
  }

  // The second run also gets the first's steps, so that the two can be compared at each.
  const exported = new Map(
    PHASES.map((phase) => {
      const wanted = new Set([...stepsToExport(survey, phase, overview), ...(earlier[0]?.steps[phase] ?? [])]);
      return [phase, survey.stepsOf(phase).filter((step) => wanted.has(step))];
    }),
  );
  for (const [phase, steps] of exported) {
    const logged = new Set(survey.loggedSteps(phase));
    for (const step of steps.filter((one) => logged.has(one))) {
      const merged = await survey.readStep(phase, step);
      if (merged) await writeData(dataName.step(nth, phase, step), viewedStep(merged));
    }
    result.steps += steps.length;
    const all = survey.stepsOf(phase).length;
    const message = `Of ${all} ${phase} steps, ${steps.length} can be opened in the export. Its charts and findings cover all.`;
    if (steps.length < all) result.warnings.push({ code: "steps_thinned", message });
  }
  return indexOf(store.name, (phase) => exported.get(phase) ?? [], survey.liveDigests, 0);
}

/** Those with a folder, those to which a finding or a curve's peak leads, and a spread of the rest that misses no key. */
function stepsToExport(survey: Survey, phase: Phase, { phases }: Overview): number[] {
  const { findings = [], scalars = [], schedules = [] } = phases[phase] ?? {};
  const landmarks = distinctAscending([
    ...scalars.flatMap(({ points }) => minBy(points, ([, , , max]) => -(max ?? -Infinity))?.[7] ?? []),
    ...schedules.flatMap(({ strides }) => strides.at(-1)?.[1] ?? []),
  ]);
  const spread = thinned(survey.loggedSteps(phase), MAX_LOGGED_STEPS);
  const ofEachKey = thinned(spread, SAVES_OF_A_RARE_KEY).flatMap((step) =>
    schedules.flatMap((schedule) => lastSave([schedule], step) ?? []),
  );
  return [
    ...survey.digests.filter((digest) => digest.phase === phase).map(({ step }) => step),
    ...findings.flatMap((finding) => [finding, ...(finding.relapses ?? [])]).map(({ firstStep }) => firstStep),
    ...thinned(landmarks, MAX_LOGGED_STEPS),
    ...thinned(distinctAscending(ofEachKey), MAX_LOGGED_STEPS),
    ...spread,
  ];
}

async function copyOut(store: Store, file: string, target: string): Promise<void> {
  const source = store.fileOf?.(file);
  if (source === undefined) return writeFile(target, await store.read(file));
  await copyFile(source, target, constants.COPYFILE_FICLONE).catch((error: unknown) => {
    throw systemCode(error) === "ENOENT" ? fileError(source, error) : error;
  });
}
