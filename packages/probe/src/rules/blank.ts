import type { Appearance } from "../model/record.ts";
import { FadeWatcher } from "./fading.ts";
import { type Rule, slotFault } from "./rule.ts";
import { excuseUntrained } from "./untrained.ts";

const isBlank = ({ blank }: Appearance): boolean => blank;

/**
 * `blank`: all of a rank's items are one colour, to within 6 levels of 255. Only some is a warning, since a batch may
 * be padded.
 */
export const BLANK: Rule = {
  kind: "blank",
  isTestable: ({ tally }) => tally.pictures > 0,
  excuse: excuseUntrained,
  watch: (series) => (series.column.source === "contrast" ? new FadeWatcher(series, "blank") : undefined),
  inSlot: (slot) => [
    slotFault(slot, "blank", "is one flat colour on", (own) => own.every(isBlank)),
    slotFault(
      slot,
      "some_blank",
      "has some items of one flat colour on",
      (own) => own.some(isBlank) && !own.every(isBlank),
    ),
  ],
};
