import { percent } from "../../model/number-text.ts";
import { CAUSE_NAMES } from "../../model/report.ts";
import type { Answer, Evidence } from "../rule.ts";

/** `undecided`: a stats CSV has only totals, which don't show the stalls that other waves hid. */
export function onlyTotals({ rankedBy, causes }: Evidence): Answer | undefined {
  if (rankedBy !== "latency") return undefined;
  const shares = causes.slice(0, 3).map(({ cause, share }) => `${percent(share)} ${CAUSE_NAMES[cause]}`);
  const spent = shares.length > 0 ? ` The waves' time is ${shares.join(", ")}.` : "";
  const sentence = `No verdict: totals do not show which stalls other waves hid.${spent}`;
  return { bound: "undecided", sentence, advice: [] };
}
