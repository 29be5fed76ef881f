import { DiagError } from "@diag/calls";
import { DTYPE_INFO, type DType } from "@diag/tensor-files";
import { formatRange } from "../../model/format-range.ts";
import type { OfferedRange } from "../../model/probe-input.ts";
import type { ValueRange } from "../../model/record.ts";
import type { Frames } from "../pixels/frames.ts";
import { impliedRange, inferRange, measureSpread, usualRanges } from "../pixels/value-range.ts";
import type { Drafting } from "./drafting.ts";

export interface RangeQuestion {
  readonly slot: string;
  readonly subject: string;
  readonly dtype: DType;
  readonly frames: readonly Frames[];
  readonly given: ValueRange | undefined;
  readonly offered: OfferedRange | undefined;
  /** Refuse values that outgrow a range which was only inferred. In training they are clipped, so that the bad step is seen. */
  readonly strict: boolean;
}

/** A slot's floats and its integers have a range each. */
export function bookSlot(slot: string, dtype: DType): string {
  return `${slot} ${DTYPE_INFO[dtype].kind}`;
}

/** The range for a slot's pictures: the given one, the one that it had before, or the usual one that fits. */
export async function chooseRange(question: RangeQuestion, drafting: Drafting): Promise<ValueRange> {
  const { subject, dtype, given, offered } = question;
  const implied = impliedRange(dtype);
  if (implied && (given === undefined || dtype === "bool")) return implied;

  const slot = bookSlot(question.slot, dtype);
  const known = await drafting.ranges.lookUp(slot);
  const adopt = (range: ValueRange, isGiven: boolean): ValueRange => {
    const differs = known !== undefined && formatRange(known.range) !== formatRange(range);
    if (differs) {
      const change = `its range was ${formatRange(known.range)} and is now ${formatRange(range)}`;
      drafting.warn("range_changed", `${subject}: ${change}. The viewer shows all its steps in one range.`);
    }
    if (differs || known?.given !== isGiven) drafting.ranges.note(slot, { range, given: isGiven });
    return range;
  };
  if (given) return adopt(given, true);

  const spread = await measureSpread(
    question.frames,
    [...usualRanges(dtype), ...[known, offered].flatMap((one) => (one ? [one.range] : []))],
    drafting.pace,
  );
  const inferred = inferRange(dtype, spread);
  // A range only ever widens by itself: a bright step of a [-1, 1] model must not be stretched.
  if (inferred && !known?.given) return known && known.range[0] <= inferred[0] ? known.range : adopt(inferred, false);
  if (known && spread.fits(known.range)) return known.range;

  const values = `${subject}: its values run from ${Number(spread.min.toPrecision(4))} to ${Number(spread.max.toPrecision(4))}`;
  if (known && (known.given || !question.strict)) {
    drafting.warn("clipped", `${values}, and were clipped to its range of ${formatRange(known.range)}.`);
    return known.range;
  }
  if (offered && (offered.isNamed || spread.shows(offered.range))) return adopt(offered.range, true);
  if (offered) {
    const advice = "Give it a range of its own, or name it with --key to use this one";
    throw new DiagError("unknown_range", `${values}, which ${formatRange(offered.range)} would not show. ${advice}`);
  }
  const usual = usualRanges(dtype).map(formatRange).join(" or ");
  throw new DiagError(
    "unknown_range",
    `${values}, which is not ${usual}. Say what black and white are with --range=LOW,HIGH`,
  );
}
