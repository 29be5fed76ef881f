import type { Appearance } from "../model/record.ts";
import { FadeWatcher } from "./fading.ts";
import { type Rule, slotFault } from "./rule.ts";
import { excuseUntrained } from "./untrained.ts";

const isBlank = ({ blank }: Appearance): boolean => blank;

/** A few flat items are only odd: a batch may be padded. */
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
