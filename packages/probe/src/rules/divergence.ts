import type { Course } from "../analyse/series/course.ts";
import type { Role } from "../analyse/series/roles.ts";
import type { Series } from "../analyse/series/series.ts";
import { type Fall, isMarked, type Setback, Setbacks } from "../analyse/series/setbacks.ts";
import { brief, type Coverage, type Excuse, episodeOf, type Rule } from "./rule.ts";

const WATCHED: readonly Role[] = ["loss", "side_loss", "contested_loss", "score", "other"];
const SIGN: Excuse = { standing: "sign" };
const FAULT: Excuse = { standing: "fault" };
// Adam's first steps are full-sized whatever the gradient, and often overshoot.
const WARM_UP = { saves: 5, steps: 20 };
// What has happened this often, at about the same size, belongs to the schedule or the data.
const HABIT = 3;
const ABRUPT_JUMP = 2.5;
const EASED_SHARE = 0.75;
const LEAP = 10;
const LASTING_SAVES = 3;

/** It has lost half of what it had learnt. */
const isSevere = ({ ratio, share }: Fall): boolean => ratio >= 2 && share >= 0.5;
/** Worse than untrained, which no schedule explains. */
const isGrave = ({ ratio, overStart }: Fall): boolean => ratio >= 5 && overStart >= 1;
const standsOut = ({ ratio, share }: Fall): boolean => (ratio >= 2 && share >= 0.2) || (ratio >= 5 && share >= 0.1);

const isTestable = ({ series }: Coverage): boolean =>
  series.some(({ role, savesBefore }) => role !== "other" && WATCHED.includes(role) && savesBefore >= LASTING_SAVES);

/**
 * `divergence`: a loss stays at 1.5 times its best or more, and has given back a tenth of what it had gained; or a
 * score falls so.
 */
export const DIVERGENCE: Rule = {
  kind: "divergence",
  isTestable,
  watch(series) {
    if (!WATCHED.includes(series.role)) return undefined;
    const setbacks = new Setbacks(series.role === "score" ? -1 : 1);
    return {
      see: (seen) => setbacks.see(seen),
      episodes: (course) =>
        setbacks.all.flatMap((setback, _, all) => {
          const { stretch, from, to, peak } = setback;
          const kind = stretch.recoveredAt === undefined ? "divergence" : "spike";
          const excuse = isUsualFor(series, setback, course) ?? judge(setback, all, course);
          const isTelling = isAbrupt(setback) || (hadLearnt(setback) && series.role !== "other");
          if (excuse === SIGN && !isTelling) return [];
          const what = `${to > from ? "rises" : "falls"} from about ${brief(from)} to ${brief(to)}`;
          return episodeOf(series, { kind, stretch, strength: peak.ratio, ...excuse }, what);
        }),
    };
  },
};

/**
 * `spike`: a loss doubles and gives back a fifth of its gain for a few saves, or half of it for longer, and then
 * recovers.
 */
export const SPIKE: Rule = { kind: "spike", isTestable };

/** Numbers other than the training loss have reasons of their own to worsen. */
function isUsualFor({ role }: Series, setback: Setback, course: Course): Excuse | undefined {
  const { stretch, peak, jump } = setback;
  const isOpen = stretch.recoveredAt === undefined;
  const unless = (isBad: boolean): Excuse | undefined => (isBad ? undefined : SIGN);
  if (role === "other")
    return unless(isOpen && isAbrupt(setback) && peak.ratio >= 3 * peak.overStart && peak.overStart >= 10);
  if (role === "score") return unless(isOpen && stretch.saves >= LASTING_SAVES && hadLearnt(setback));
  if (role === "contested_loss" || course.hasRewards) {
    const hasLeapt = isAbrupt(setback) && jump >= (isOpen ? LEAP : LEAP ** 2) && peak.overStart >= 30;
    return unless(hasLeapt || (hadLearnt(setback) && peak.overStart >= 1e4));
  }
  if (role === "loss") return unless(hadLearnt(setback) || isSevere(peak));

  const hasLeapt = isAbrupt(setback) && isSevere(peak) && (hadLearnt(setback) || jump >= LEAP);
  const hasCrept = hadLearnt(setback) && peak.overStart >= 5;
  if ((hasLeapt || hasCrept) && (isOpen || peak.ratio >= LEAP)) return undefined;
  return isOpen && hadLearnt(setback) && isMarked(peak)
    ? { standing: "normal", why: "as it may when a model overfits" }
    : SIGN;
}

/** Whether it had fallen at all. A penalty or a counter only grows. */
function hadLearnt({ peak }: Setback): boolean {
  return peak.ratio >= 1.5 * peak.overStart;
}

/** What starts near zero leaps in its first saves. */
function isAbrupt({ jump, stretch }: Setback): boolean {
  return jump >= ABRUPT_JUMP && stretch.savesBefore > WARM_UP.saves;
}

function judge(setback: Setback, all: readonly Setback[], course: Course): Excuse {
  const { stretch, peak, crest, latest } = setback;
  const isOpen = stretch.recoveredAt === undefined;
  const isQuick = stretch.saves <= Math.max(5, stretch.savesBefore / 10);
  const lasts = stretch.saves >= LASTING_SAVES && isMarked(latest);
  if (!isSevere(peak) && !(isOpen ? lasts : isQuick && standsOut(peak))) return SIGN;

  const isWarmUp = stretch.savesBefore <= WARM_UP.saves && stretch.firstStep <= WARM_UP.steps;
  if (isWarmUp && !isOpen) return { standing: "normal", why: "as it may in the first steps" };
  if (isWarmUp && stretch.lastStep <= 2 * WARM_UP.steps) return { standing: "pending" };
  if (isGrave(peak)) return FAULT;

  const isEasing = !isOpen || latest.share < EASED_SHARE * crest.share;
  if (course.followsRestart(stretch) && (isEasing || isQuick || !isSevere(peak)))
    return { standing: "normal", why: "as the learning rate restarts" };
  if (!isOpen && course.followsEdge(stretch)) return { standing: "normal", why: "at an epoch's edge or a resume" };
  const repeats = all.filter((other) => other === setback || isPrecedent(other, setback)).length;
  if (repeats >= HABIT || (repeats > 1 && isOpen && !isSevere(peak)))
    return { standing: "normal", why: "as it does again and again" };
  if (!isOpen || isSevere(peak)) return FAULT;
  if (isEasing) return { standing: "normal", why: "and is falling again" };
  return stretch.saves < Math.max(10, stretch.savesBefore / 4) ? { standing: "pending" } : FAULT;
}

function isPrecedent(other: Setback, { stretch, peak }: Setback): boolean {
  const isAsHigh = other.peak.ratio >= peak.ratio / 1.5 || other.peak.overStart >= peak.overStart / 1.5;
  return other.stretch.recoveredAt !== undefined && isAsHigh && 3 * other.stretch.saves >= stretch.saves;
}
