// Pairs tensors by their values and their order of execution.
import { at, getOrSet, groupBy } from "@diag/stats";
import { areSame, distances, type Match, mayPair, RELATED, type Unit } from "./unit.ts";

// How far a pair may lie from where the lengths of the two runs would put it.
const BAND = 96;
// A branch that two runs compute at different times, such as a shortcut, passes at most this many other tensors.
const LONGEST_BRANCH = 12;

/** Units pair up only within a stretch, which is all that `placeOf` gives one number. Surer pairs come first. */
export function inOrder(xs: readonly Unit[], ys: readonly Unit[], placeOf: (unit: Unit) => number): Match[] {
  return [...groupBy([...xs, ...ys], placeOf).values()].flatMap((units) => {
    const own = units.filter(({ side }) => side === "baseline");
    const theirs = units.filter(({ side }) => side === "target");
    const chain = alignStretch(own, theirs);
    const equal = chain.filter(({ baseline, target }) => areSame(baseline, target));
    const found = [...equal, ...crossing(own, theirs, equal)];
    const used = new Set(found.flatMap(({ baseline, target }) => [baseline, target]));
    return [...found, ...chain.filter(({ baseline, target }) => !used.has(baseline) && !used.has(target))];
  });
}

/** Equal tensors that `chain` had to leave out, since the runs take two branches in different orders. */
function crossing(xs: readonly Unit[], ys: readonly Unit[], chain: readonly Match[]): Match[] {
  const partners = new Map(chain.map(({ baseline, target }) => [baseline, target]));
  const used = new Set(partners.values());
  const places = new Map(ys.map((unit, place) => [unit, place]));
  let place = 0;
  return xs.flatMap((baseline): Match[] => {
    const partner = partners.get(baseline);
    if (partner) place = Number(places.get(partner));
    const near = partner ? [] : ys.slice(Math.max(0, place - LONGEST_BRANCH), place + LONGEST_BRANCH);
    const target = near.find((unit) => !used.has(unit) && mayPair(baseline, unit) && areSame(baseline, unit));
    if (target) used.add(target);
    return target ? [{ baseline, target, by: "values" }] : [];
  });
}

/** What the whole model returns repeats its last modules' outputs, and is the one to pair. */
function isAnswer({ name }: Unit): boolean {
  return name.startsWith("output");
}

interface Chain {
  readonly score: number;
  readonly match?: Match;
  readonly before?: Chain;
}

/** The pairs that keep both orders and are most alike in sum (Needleman and Wunsch, within a band). */
function alignStretch(xs: readonly Unit[], ys: readonly Unit[]): Match[] {
  const none: Chain = { score: 0 };
  // The best chain that ends at or before each of `ys`.
  const best = new Map<number, Chain>();
  for (const [row, baseline] of xs.entries()) {
    const centre = Math.floor((row * ys.length) / xs.length);
    const [from, to] = [Math.max(0, centre - BAND), Math.min(ys.length, centre + BAND)];
    let diagonal = best.get(from - 1) ?? none;
    let running = diagonal;
    for (let column = from; column < to; column++) {
      const [target, above] = [at(ys, column), getOrSet(best, column, () => diagonal)];
      if (above.score > running.score) running = above;
      if (mayPair(baseline, target)) {
        const [head, tail] = distances(baseline, target);
        const isRelated = Math.min(head, tail) < RELATED;
        const likeness = isRelated ? -Math.log10(Math.max(1e-6, head) * Math.max(1e-6, tail)) : 0;
        const score =
          diagonal.score +
          0.1 +
          likeness +
          (baseline.instance === target.instance ? 0.5 : 0) +
          (isAnswer(baseline) && isAnswer(target) ? 0.25 : 0);
        const match: Match = { baseline, target, by: isRelated ? "values" : "order" };
        if (score > running.score) running = { score, match, before: diagonal };
      }
      best.set(column, running);
      diagonal = above;
    }
  }
  const matches: Match[] = [];
  let chain: Chain | undefined = [...best.values()].reduce((a, b) => (b.score > a.score ? b : a), none);
  for (; chain?.match; chain = chain.before) matches.push(chain.match);
  return matches.reverse();
}
