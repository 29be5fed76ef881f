import { at } from "@diag/stats";
import { levelsOf } from "../analyse/pixels/appearance.ts";
import type { Appearance } from "../model/record.ts";
import { type Rule, slotFault } from "./rule.ts";

// Pictures are the same sample if they differ, on average, by this share of their own contrast.
const ALIKE_SHARE = 0.1;
// A sample of pixels with less contrast than this, as of a sparse mask, says nothing about likeness.
const MIN_CONTRAST_LEVELS = 8;

export const COLLAPSED: Rule = {
  kind: "collapsed",
  isTestable: (digests) => digests.some(({ compared }) => compared.withinRank),
  inSlot: (slot) => [slotFault(slot, "collapsed", "is the same picture for the whole batch on", isCollapsed)],
};

function isCollapsed(own: readonly Appearance[]): boolean {
  return own.length > 1 && !own.some(({ blank }) => blank) && own.slice(1).every((one) => areAlike(one, at(own, 0)));
}

function areAlike(a: Appearance, b: Appearance): boolean {
  if (a.hash === b.hash) return true;
  if (a.sample === "") return false;
  const [first, second] = [levelsOf(a.sample), levelsOf(b.sample)];
  const meanOf = (level: (value: number, index: number) => number): number =>
    first.reduce((sum, value, index) => sum + level(value, index), 0) / first.length;
  const centre = meanOf((value) => value);
  const contrast = meanOf((value) => Math.abs(value - centre));
  return (
    contrast >= MIN_CONTRAST_LEVELS &&
    meanOf((value, index) => Math.abs(value - (second[index] ?? 0))) < ALIKE_SHARE * contrast
  );
}
