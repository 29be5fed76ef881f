import { contrastOf, distanceOf, levelsOf } from "../analyse/pixels/appearance.ts";
import type { Appearance } from "../model/record.ts";
import { FadeWatcher } from "./fading.ts";
import { type Rule, slotFault } from "./rule.ts";
import { excuseUntrained } from "./untrained.ts";

// Pictures are the same sample if they differ, on average, by this share of their own contrast.
const ALIKE_SHARE = 0.1;
// A sample of pixels with less contrast than this, as of a sparse mask, says nothing about likeness.
const MIN_CONTRAST_LEVELS = 8;
// A batch has lost its variety if each of its few pictures comes three times, on average.
const MIN_REPEATS = 3;
const MAX_MODES = 16;
// A young generator draws the mean of its data for a while, before it learns to vary.
const YOUNG = { saves: 10, steps: 1000 };

/**
 * `collapsed`: all of a rank's items, two at least, differ by under a tenth of their contrast; or a batch that had
 * variety is down to a third as many pictures.
 */
export const COLLAPSED: Rule = {
  kind: "collapsed",
  isTestable: ({ compared }) => compared.withinRank,
  watch: (series) => (series.column.source === "variety" ? new FadeWatcher(series, "collapsed") : undefined),
  inSlot(slot) {
    const modes = new Map([...slot.byRank.values()].map((own) => [own, countModes(own)]));
    const one = slotFault(
      slot,
      "collapsed",
      "is the same picture for the whole batch on",
      (own) => own.length > 1 && modes.get(own) === 1,
    );
    if (one.ranks.length > 0) return [one];
    const hasFew = (own: readonly Appearance[]): boolean => MIN_REPEATS * Number(modes.get(own)) <= own.length;
    const [first] = [...slot.byRank.values()].filter(hasFew);
    const what = `holds only ${first && modes.get(first)} distinct pictures in a batch of ${first?.length} on`;
    return [{ ...slotFault(slot, "collapsed", what, hasFew), needsContrast: true }];
  },
  excuse(spell) {
    const { savesBefore, firstStep, recoveredAt } = spell.stretch;
    if (spell.fault.needsContrast && spell.isFromStart) return { standing: "normal", why: "as it has from the start" };
    const wasYoung =
      savesBefore <= 1 && firstStep <= YOUNG.steps && recoveredAt !== undefined && spell.stretch.saves <= YOUNG.saves;
    return excuseUntrained({ ...spell, isFromStart: spell.isFromStart || (wasYoung && spell.stretch.saves > 1) });
  },
};

/** How many pictures that are unlike each other a batch has. Infinity if they are many, or if some are flat. */
function countModes(own: readonly Appearance[]): number {
  const modes: Appearance[] = [];
  for (const one of own) {
    if (!modes.some((mode) => areAlike(one, mode))) modes.push(one);
    if (one.blank || modes.length > Math.max(1, Math.min(MAX_MODES, own.length / MIN_REPEATS))) return Infinity;
  }
  return modes.length;
}

function areAlike(a: Appearance, b: Appearance): boolean {
  if (a.hash === b.hash) return true;
  if (a.sample === "") return false;
  const [first, second] = [levelsOf(a.sample), levelsOf(b.sample)];
  const contrast = contrastOf(first);
  return contrast >= MIN_CONTRAST_LEVELS && distanceOf(first, second) < ALIKE_SHARE * contrast;
}
