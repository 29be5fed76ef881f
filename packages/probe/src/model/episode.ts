import type { FindingKind } from "./results.ts";

export const MAX_LISTED_STEPS = 1000;
export const MAX_LISTED_RELAPSES = 100;

/** Where a stretch begins. */
export interface Onset {
  readonly step: number;
  /** The step of the save before it, or its own if there is none. */
  readonly previousStep: number;
  readonly savesBefore: number;
}

/** Saves in a row at which something holds. */
export class Stretch {
  readonly firstStep: number;
  readonly previousStep: number;
  readonly savesBefore: number;
  /** Those affected at the first step. */
  readonly ranks: readonly number[];
  readonly steps: number[] = [];
  lastStep: number;
  saves = 0;
  recoveredAt: number | undefined;

  constructor({ step, previousStep, savesBefore }: Onset, ranks: readonly number[]) {
    this.firstStep = step;
    this.lastStep = step;
    this.previousStep = previousStep;
    this.savesBefore = savesBefore;
    this.ranks = ranks;
  }

  copy(): Stretch {
    return Object.assign(new Stretch({ ...this, step: this.firstStep }, this.ranks), this, { steps: [...this.steps] });
  }

  add(step: number): void {
    if (this.saves++ < MAX_LISTED_STEPS) this.steps.push(step);
    this.lastStep = step;
    this.recoveredAt = undefined;
  }
}

/**
 * - fault: a finding.
 * - pending: a finding if the run ends here, which a run that goes on may yet explain.
 * - doubt: the run does not show whether it is sound, so there is no all-clear.
 * - normal: sound runs do it too, so it is only a warning.
 * - sign: too slight to report, unless it comes just before a finding.
 * - late: a rank that may yet save.
 */
export type Standing = "fault" | "pending" | "doubt" | "normal" | "sign" | "late";

/** A stretch, and what a rule makes of it. */
export interface Episode {
  readonly kind: FindingKind;
  readonly key: string | null;
  readonly layer?: string | undefined;
  readonly stretch: Stretch;
  readonly standing: Standing;
  readonly message: string;
  /** Decides among episodes that begin at one step. Mostly the factor by which a number moved. */
  readonly strength?: number;
  /** A fault of its kind and key that begins within it is dated to its start. */
  readonly isLeadIn?: boolean;
}
