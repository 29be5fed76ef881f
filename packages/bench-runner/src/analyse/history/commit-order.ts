// A rebase gives all its commits one date, and may date a commit before its parent. So ancestry decides where it is
// known. The time of measuring says nothing: people measure old commits last.
import { groupBy } from "@diag/stats";
import type { KnownCommit } from "../../model/experiment.ts";
import type { Lineage } from "../../model/saved-run.ts";

/** When a result's code was current. */
export interface Moment {
  readonly commit: string | null;
  readonly dateMs: number;
  readonly generation: number | undefined;
  readonly startedAtMs: number;
}

export function momentOf(
  commit: KnownCommit | null | undefined,
  startedAt: string | undefined,
  lineages: ReadonlyMap<string, Lineage>,
): Moment {
  const startedAtMs = Date.parse(startedAt ?? "");
  if (!commit) return { commit: null, dateMs: startedAtMs, generation: undefined, startedAtMs };
  const lineage = lineages.get(commit.id);
  const dateMs = lineage ? 1000 * lineage.latestSeconds : Date.parse(commit.committedAt ?? startedAt ?? "");
  return { commit: commit.id, dateMs, generation: lineage?.generation, startedAtMs };
}

/** Oldest first. `isPlaced` is false where commits of one date could stand in another order. */
export function inCommitOrder<T extends { moment: Moment }>(entries: readonly T[]): (T & { isPlaced: boolean })[] {
  const byDate = [...groupBy(entries, ({ moment }) => moment.dateMs)].sort(([a], [b]) => a - b);
  return byDate.flatMap(([, tied]) => {
    const hasAncestry = tied.every(({ moment }) => moment.generation !== undefined);
    const isPlaced = hasAncestry || new Set(tied.map(({ moment }) => moment.commit)).size === 1;
    const depth = ({ moment }: T): number => (hasAncestry ? Number(moment.generation) : 0);
    return tied
      .toSorted((a, b) => depth(a) - depth(b) || a.moment.startedAtMs - b.moment.startedAtMs)
      .map((entry) => ({ ...entry, isPlaced }));
  });
}
