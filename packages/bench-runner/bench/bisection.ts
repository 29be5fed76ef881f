// Replays noise through the real search, over 64 commits whose times are known.
import { type Outcome, searchCommits } from "../src/analyse/bisect/search.ts";
import { shuffled } from "../src/node/measure/rounds.ts";
import type { Noise } from "./simulation.ts";

const RULES = {
  margin: { percent: 2, up: Math.log(1.02), down: Math.log(1.02), isBudget: false },
  alpha: 0.05,
  maxRounds: 400,
};
export const COMMITS = 64;

/** `levelOf` gives a commit's true time, or `undefined` if it does not build. */
export async function simulateSearch(
  noise: Noise,
  levelOf: (commit: number) => number | undefined,
  random: () => number,
): Promise<Outcome & { runs: number }> {
  const next = noise(random);
  const taken = new Map<string, number[]>();
  const round = async (purpose: string, commits: readonly number[], nth: number): Promise<number[] | undefined> => {
    if (commits.some((commit) => levelOf(commit) === undefined)) return undefined;
    const key = [purpose, ...commits, nth].join(" ");
    if (!taken.has(key)) {
      const times = new Map(shuffled(commits, random).map((commit) => [commit, next() * Number(levelOf(commit))]));
      taken.set(
        key,
        commits.map((commit) => Math.log(Number(times.get(commit)))),
      );
    }
    return taken.get(key);
  };
  const outcome = await searchCommits({ last: COMMITS, round }, RULES);
  return { ...outcome, runs: [...taken.values()].flat().length };
}
