import { groupBy } from "@diag/stats";
import type { LogFile, LogRow } from "../formats/log/log-file.ts";
import { PHASES } from "../model/record.ts";
import type { Pruning } from "../model/results.ts";
import { logPath, stepId } from "../model/run-layout.ts";

type PlannedStep = Pruning["steps"][number];
type Place = Pick<PlannedStep, "phase" | "step">;

const byPlace = (a: Place, b: Place): number => PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase) || a.step - b.step;

/** Each step once, with the time of its last save. */
export function loggedSteps(rows: readonly LogRow[]): (Place & { writtenAtMs: number })[] {
  const byTime = rows.toSorted((a, b) => a.writtenAtMs - b.writtenAtMs);
  return [...new Map(byTime.map((row) => [stepId(row), row])).values()].sort(byPlace);
}

/** A log is never rewritten, since its writer may be alive. It goes if it is finished and holds nothing that is kept. */
export function pruneLogs(
  files: readonly LogFile[],
  keeps: (place: Place) => boolean,
): { doomedPaths: string[]; steps: PlannedStep[]; sparedSteps: number } {
  const paths = new Set(files.map(({ path }) => path));
  const isFinished = (file: LogFile): boolean => paths.has(logPath({ ...file, part: file.part + 1 }));
  // A note of a rollback says which steps of other files count.
  const isNeeded = ({ rows, notes, damage }: LogFile): boolean =>
    damage !== undefined || notes.some(({ step, leftOut }) => step > 0 || leftOut) || rows.some(keeps);
  const doomed = new Set(files.filter((file) => isFinished(file) && !isNeeded(file)));
  const steps = [
    ...groupBy(
      files.flatMap(({ rows }) => rows),
      stepId,
    ).values(),
  ].map((rows) => ({
    phase: rows[0].phase,
    step: rows[0].step,
    bytes: rows.reduce((total, { start, end }) => total + end - start, 0),
    keep: rows.some(({ form }) => !doomed.has(form.file)),
  }));
  const sparedSteps = steps.filter((one) => one.keep && !keeps(one)).length;
  return { doomedPaths: [...doomed].map(({ path }) => path), steps, sparedSteps };
}

/** A step with records is told by them. */
export function joinPlans(recorded: readonly PlannedStep[], logged: readonly PlannedStep[]): PlannedStep[] {
  return [...new Map([...logged, ...recorded].map((one) => [stepId(one), one])).values()].sort(byPlace);
}
