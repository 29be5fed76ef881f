import { at, distinctAscending } from "@diag/stats";
import type { Phase } from "../src/model/record.ts";
import { lastSave } from "../src/model/schedule.ts";
import type { Outline, RunIndex } from "../src/model/viewer-data.ts";
import { changeView, numberIn, type View } from "./view-state.ts";

const PHASES: readonly Phase[] = ["train", "eval", "test"];

/** Where the view stands among a phase's steps. */
export interface Position {
  readonly phases: readonly Phase[];
  readonly phase: Phase;
  readonly steps: readonly number[];
  readonly index: number;
  readonly step: number;
}

/** Where two runs are compared, the steps of either. */
export function stepsOf(runs: readonly RunIndex[], comparesRuns: boolean): RunIndex["steps"] {
  const shown = comparesRuns ? runs : runs.slice(0, 1);
  const byPhase = PHASES.map(
    (phase) => [phase, distinctAscending(shown.flatMap(({ steps }) => steps[phase] ?? []))] as const,
  );
  return Object.fromEntries(byPhase.filter(([, steps]) => steps.length > 0));
}

export function positionOf(
  byPhase: RunIndex["steps"],
  outline: Outline | undefined,
  view: View,
  firstPhase: Phase | undefined,
): Position | undefined {
  const phase = PHASES.find((name) => name === view.phase && byPhase[name]) ?? firstPhase;
  const steps = phase && byPhase[phase];
  if (!phase || !steps) return undefined;
  const index = nearestIndex(steps, numberIn(view.step, newestStep(steps, phase, outline)));
  return { phases: PHASES.filter((name) => byPhase[name]), phase, steps, index, step: at(steps, index) };
}

/** After a rollback, the highest steps may be those of the abandoned attempt. */
function newestStep(steps: readonly number[], phase: Phase, outline: Outline | undefined): number {
  const highest = at(steps, steps.length - 1);
  const mayBeAbandoned = outline?.verdict.abandoned?.some(({ lastStep }) => lastStep >= highest);
  return (mayBeAbandoned ? lastSave(outline?.phases[phase]?.schedules ?? [], highest) : undefined) ?? highest;
}

export function nearestIndex(steps: readonly number[], wanted: number): number {
  const next = steps.findIndex((step) => step >= wanted);
  if (next <= 0) return next === 0 ? 0 : steps.length - 1;
  return wanted - at(steps, next - 1) < at(steps, next) - wanted ? next - 1 : next;
}

/** Does nothing without a step, as past the last one. */
export function goToStep(phase: Phase, step: number | undefined, how: "jump" | "step"): void {
  if (step !== undefined) changeView({ phase, step }, how);
}
