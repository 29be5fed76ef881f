import { createPacer } from "@diag/calls";
import * as z from "zod";
import { gapsOf } from "./analyse/capture/gaps.ts";
import { type Measurement, measureRun, withSpools } from "./analyse/capture/measure-run.ts";
import { WaveKeeper } from "./analyse/capture/wave-keeper.ts";
import { splitByCause } from "./analyse/hotspots/causes.ts";
import { describeInstructions, describeUnmatched } from "./analyse/hotspots/instructions.ts";
import { findLoops } from "./analyse/hotspots/loops.ts";
import {
  byCategory,
  byLoop,
  bySourceLine,
  costOf,
  endsLast,
  ranked,
  withEndsMoved,
} from "./analyse/hotspots/roll-ups.ts";
import { whileMatrixIdles } from "./analyse/hotspots/while-matrix-idles.ts";
import { shiftsByEngine } from "./analyse/shape/clocks.ts";
import { describeShape } from "./analyse/shape/kernel-shape.ts";
import { asLaunched, describeResources } from "./analyse/shape/occupancy-limit.ts";
import { buildTimeline } from "./analyse/shape/timeline.ts";
import { ratio, sumOf } from "./analyse/statistics.ts";
import { findLaunch } from "./formats/csv/dispatch-files.ts";
import { demangled } from "./formats/kernel-names.ts";
import type { Reading } from "./formats/reading.ts";
import { rowsOfActiveFunctions } from "./model/kernel-rows.ts";
import type { AnalysedRun, Cost, RunReport } from "./model/report.ts";
import type { Capture, Run } from "./model/run.ts";
import { type FrameChoice, mentionedSources } from "./model/source-chain.ts";
import { Category } from "./model/wave.ts";
import { judgeCapture } from "./rules/judge-capture.ts";
import { judgeRun } from "./rules/judge-run.ts";
import { readSourceTexts } from "./source-texts.ts";

/** How to analyse a run. */
export interface AnalysisOptions {
  /** Which frame of an inlined chain counts as an instruction's source line. Default: `"innermost"`. */
  readonly frame?: "innermost" | "outermost" | undefined;
  /** `"amd"` attributes waits by the rules of AMD's tools, gaps included. Default: `"fixed"`. */
  readonly waitRules?: "fixed" | "amd" | undefined;
  /** Adds what the HTML page needs: the whole listing, the sources and the wave timeline. Default: false. */
  readonly pictures?: boolean | undefined;
}

export const analysisShape = {
  frame: z.enum(["innermost", "outermost"]).default("innermost"),
  waitRules: z.enum(["fixed", "amd"]).default("fixed"),
  pictures: z.boolean().default(false),
};

export type AnalysisSettings = z.infer<z.ZodObject<typeof analysisShape>> & {
  /** Less than 1 where many runs share a page. */
  readonly pictureShare?: number;
};

export async function reportRun(run: Run, reading: Reading, settings: AnalysisSettings): Promise<AnalysedRun> {
  const pace = createPacer(reading.signal);
  const capture = await run.open(reading);
  await pace();
  const { pictureShare: share = 1 } = settings;
  const keeper = settings.pictures ? new WaveKeeper(share) : undefined;
  return withSpools(reading.host.runtime, async (spools) => {
    const measurement = await measureRun(capture, spools, {
      ...reading,
      waitRules: settings.waitRules,
      keeper,
    });
    judgeCapture(measurement.log, capture.isSampled === true);
    await pace();
    const { report, listed } = await describeRun(run, capture, measurement, settings.frame, reading);
    await pace();
    const listing = listed.map(({ line, isa, source }) => ({ line, isa, source: source ?? "" }));
    if (!keeper) return { report, listing };

    const sources = readSourceTexts(mentionedSources(listed), capture.viewer?.dir, reading.host);
    const timeline = await buildTimeline(measurement.store, shiftsByEngine(report.shape.clock), pace, {
      steps: keeper.stepsByWave(),
      share,
    });
    return { report: { ...report, pictures: { listing, sources, timeline } }, listing };
  });
}

async function describeRun(run: Run, capture: Capture, measurement: Measurement, frame: FrameChoice, reading: Reading) {
  const pace = createPacer(reading.signal);
  const { log } = measurement;
  const isSampled = capture.isSampled === true;
  const { byRow, waits } = describeInstructions(measurement, isSampled);
  const rankedBy: RunReport["rankedBy"] = isSampled ? "samples" : capture.hasOnlyTotals ? "latency" : "exposed";
  const inOrder = <T extends Cost>(entries: T[]): T[] => entries.sort((a, b) => b[rankedBy] - a[rankedBy]);
  const ran = new Set(byRow.keys());
  await pace();
  const loops = byLoop(findLoops(capture.code, log.counters, ran), byRow, measurement, frame);
  await pace();
  const instructions = endsLast(inOrder(ranked([...byRow.values()])));
  const kernels = rankedBy === "exposed" ? log.kernelNames() : capture.code.labelledKernels();
  const demangledKernels = await demangled(kernels, capture.code, reading);
  const found =
    kernels.length === 1 && findLaunch(run, [...kernels, ...demangledKernels], (warning) => log.warn(warning));
  const launch = found ? { launch: found } : {};
  const [entry] = log.launches.entryPoints();
  const metadata = entry && (run.metadataOf ?? run.twin?.metadataOf)?.(entry, capture.code.symbolAt(entry));
  const target = capture.target ?? metadata?.target ?? `gfx${log.gfxip}`;
  const shape = describeShape(measurement, byRow, target);
  const { rows } = capture.code;
  const listed = rowsOfActiveFunctions(rows, (row) => ran.has(row)).flatMap((row) => rows[row] ?? []);
  const resources = kernels.length <= 1 &&
    log.totals.waves > 0 && {
      resources: describeResources(
        measurement,
        target,
        metadata?.needs && asLaunched(metadata.needs, launch.launch),
        listed.map(({ isa }) => isa),
      ),
    };
  if (!shape.clock.isAligned) {
    const message =
      "No realtime samples relate the shader engines' clocks, so times of different engines do not line up.";
    log.warn({ code: "unaligned_clocks", message });
  }
  if (kernels.length > 1) {
    log.warn({
      code: "several_kernels",
      message: `${kernels.length} kernels ran in this trace, and the report sums them up.`,
    });
  }
  const evidence = { totals: log.totals, warnings: log.warnings, rankedBy, cost: costOf(instructions) };
  const unmatchedCategories = describeUnmatched(measurement);
  const unmatchedExposed = sumOf(unmatchedCategories, ({ exposed }) => exposed);
  const outsideExposed = sumOf(instructions, ({ isa, exposed }) => (isa === "" ? exposed : 0));
  const { starts, ends } = log.launches;
  const missing = {
    gaps: gapsOf(log),
    withoutCode: {
      hits: log.countWithoutCode(),
      exposedShare: ratio(unmatchedExposed + outsideExposed, unmatchedExposed + evidence.cost.exposed),
    },
    filesRead: capture.viewer ? log.totals.waves : log.tracedEngines.size,
    cutShare: ratio(starts - ends, starts),
  };
  await pace();
  // From version 0.1.7, AMD's decoder gives a barrier before gfx12 a message token too, and counts it differently.
  const isNewDecoder =
    log.gfxip < 12 &&
    [...byRow].some(
      ([row, { category }]) => category === "barrier" && log.counters.of(row).category === Category.message,
    );
  const rolledUp = withEndsMoved([...byRow.values()]);
  const report: RunReport = {
    name: run.name,
    kernels,
    demangledKernels,
    target,
    decoder: isNewDecoder ? "AMD's decoder 0.1.7 or later" : (capture.decoder ?? null),
    verdict: judgeRun(
      {
        ...evidence,
        ...missing,
        ...resources,
        ...launch,
        shape,
        target,
        instructions,
        causes: splitByCause(instructions, measurement.exposure.charges, rankedBy === "exposed"),
      },
      whileMatrixIdles(measurement, byRow, waits, shape),
    ),
    ...evidence,
    frame,
    instructions,
    sourceLines: inOrder(bySourceLine(rolledUp, frame)),
    loops: inOrder(loops),
    categories: inOrder(byCategory(rolledUp)),
    unmatchedCategories,
    waits,
    shape,
    ...resources,
    ...launch,
  };
  return { report, listed };
}
