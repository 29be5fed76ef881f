import { spellsOf } from "./findings.ts";
import type { Position } from "./position.ts";
import type { Scene } from "./scene.ts";
import { numberIn } from "./view-state.ts";

/**
 * The ranks to compare at first: the marked one, or else one with a finding here, against one that has none. Without a
 * mark, the user's last pair stays.
 */
export function rankPair(
  { view, outlines }: Scene,
  { phase, step }: Position,
): { leftRank: number; rightRank: number } {
  const { findings = [], ranks = [] } = outlines[0]?.verdict ?? {};
  const here = findings
    .flatMap(spellsOf)
    .filter((one) => one.phase === phase && one.firstStep <= step && step <= (one.lastStep ?? one.firstStep));
  const suspects = new Set(here.flatMap((one) => one.ranks));
  const leftRank = numberIn(view.rank ?? view.leftRank, [...suspects][0] ?? ranks[0] ?? 0);
  // Sameness shows only beside another rank that has it.
  const twins = here.filter(({ kind, key }) => kind === "identical_ranks" && kind === view.finding && key === view.key);
  const peers = [...twins.flatMap((one) => one.ranks), ...ranks.filter((rank) => !suspects.has(rank)), ...ranks];
  const peer = peers.find((rank) => rank !== leftRank) ?? Number(leftRank === 0);
  return { leftRank, rightRank: view.rank === undefined ? numberIn(view.rightRank, peer) : peer };
}
