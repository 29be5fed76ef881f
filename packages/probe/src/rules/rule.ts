import type { StepDigest, Tally } from "../analyse/steps/digest.ts";
import { type Fault, onRanks } from "../model/fault.ts";
import type { MergedKey } from "../model/merged-step.ts";
import type { Appearance } from "../model/record.ts";
import type { FindingKind } from "../model/results.ts";

/** The pictures that stand in one place of one key at one step. */
export interface Slot {
  readonly key: string;
  readonly name: string;
  readonly byRank: ReadonlyMap<number, readonly Appearance[]>;
}

/** One kind of finding. It looks at whichever of the three scopes it needs. A fault without ranks is none. */
export interface Rule {
  readonly kind: FindingKind;
  /** Whether the run holds anything that could have shown it. An all-clear names only such rules. */
  isTestable(digests: readonly StepDigest[], tally: Tally): boolean;
  /** One key at one step. Attempts that were later repeated count too: they are often why the job was restarted. */
  inKey?(key: MergedKey): Fault[];
  inSlot?(slot: Slot): Fault[];
  /** All steps of one phase, ascending. */
  inPhase?(digests: readonly StepDigest[]): [step: number, fault: Fault][];
}

/** A fault of the ranks whose pictures pass `test`. `what` completes the sentence up to the ranks. */
export function slotFault(
  slot: Slot,
  kind: Fault["kind"],
  what: string,
  test: (own: readonly Appearance[]) => boolean,
): Fault {
  const ranks = [...slot.byRank].filter(([, own]) => test(own)).map(([rank]) => rank);
  return { kind, key: slot.key, ranks, message: `"${slot.name}" ${what} ${onRanks(ranks)}` };
}
