export const SIDES = ["baseline", "target"] as const;
export type SideName = (typeof SIDES)[number];

/** One thing from each of the two runs. */
export interface Pair<T> {
  /** Of the run that is taken to be right. */
  readonly baseline: T;
  /** Of the run that is judged. */
  readonly target: T;
}

/**
 * Applies `map` to both sides.
 *
 * @example
 * const dirs = mapPair({ baseline: "runs/old", target: "runs/new" }, findDumpFolder);
 */
export function mapPair<T, U>(pair: Pair<T>, map: (value: T, side: "baseline" | "target") => U): Pair<U> {
  return { baseline: map(pair.baseline, "baseline"), target: map(pair.target, "target") };
}

export function otherSide(side: SideName): SideName {
  return side === "baseline" ? "target" : "baseline";
}
