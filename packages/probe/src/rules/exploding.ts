import { type Excursion, Excursions, SETTLING_SAVES } from "../analyse/series/excursions.ts";
import { isGradientNorm, type Role } from "../analyse/series/roles.ts";
import type { Standing } from "../model/episode.ts";
import { ClimbWatcher } from "./climbing.ts";
import { brief, episodeOf, type Rule } from "./rule.ts";

// How many times its usual size a number must reach, and how large it must then be: one that starts near zero grows by
// any factor. Sound gradients spike tenfold. Rates and updates follow the schedule, and are only signs.
const LIMITS: Partial<Record<Role, { factor: number; size: number }>> = {
  gradient: { factor: 20, size: 1 },
  weight: { factor: 10, size: 10 },
  activation: { factor: 50, size: 10 },
  other: { factor: 1000, size: 1 },
  update: { factor: 20, size: Infinity },
  rate: { factor: 5, size: Infinity },
};
// While a model leaves its first plateau, or a policy finds its first rewards, sizes grow a hundredfold.
const UNSETTLED = { saves: 10, steps: 100, factor: 1000 };
// A gradient this far past all that it has been is large, whatever its size.
const FAR_PAST_RECORD = 100;
// One that came back by itself must have gone this much farther.
const PASSING_FACTOR = 2;

/**
 * `exploding`: a size passes its record, and its usual level by 10 times for weights, 20 for gradients, 50 for
 * activations or arrays, and 1,000 for others.
 */
export const EXPLODING: Rule = {
  kind: "exploding",
  isTestable: ({ series }) =>
    series.some(({ role, savesBefore }) => Number.isFinite(LIMITS[role]?.size) && savesBefore >= SETTLING_SAVES),
  watch(series) {
    const limit = LIMITS[series.role];
    if (!limit) return undefined;
    const excursions = new Excursions(1, limit.factor);
    const climb = isGradientNorm(series) ? new ClimbWatcher(series) : undefined;
    const standingOf = ({ stretch, factor, to, overRecord, farSaves }: Excursion, hasRewards: boolean): Standing => {
      const isUnsettled = hasRewards || (stretch.savesBefore < UNSETTLED.saves && stretch.firstStep < UNSETTLED.steps);
      const needed = isUnsettled ? UNSETTLED.factor : limit.factor;
      const isLarge = Math.abs(to) >= limit.size || (series.role === "gradient" && overRecord >= FAR_PAST_RECORD);
      if (factor < needed || !isLarge || overRecord < 2) return "sign";
      const isOpen = stretch.recoveredAt === undefined;
      if (isOpen && farSaves > 1) return "fault";
      return factor >= PASSING_FACTOR * needed && (isOpen || series.role !== "other") ? "fault" : "sign";
    };
    return {
      see(seen) {
        excursions.see(seen);
        climb?.see(seen);
      },
      episodes: (course) => [
        ...excursions.all
          .filter(({ overRecord }) => overRecord > 1.5)
          .map((excursion) => {
            const { stretch, from, to, factor } = excursion;
            // A rate is a cause, and never an effect.
            const strength = series.role === "rate" ? Infinity : factor;
            const facts = {
              kind: "exploding",
              stretch,
              strength,
              standing: standingOf(excursion, course.hasRewards),
            } as const;
            return episodeOf(series, facts, `grows from about ${brief(from)} to ${brief(to)}`);
          }),
        ...(climb?.episodes(course) ?? []),
      ],
    };
  },
};
