import { distinctAscending, groupBy } from "@diag/stats";
import type { ChainLink } from "../model/analysis-schema.ts";
import { nameOperation } from "../model/wording.ts";

export interface MergedLink extends Pick<ChainLink, "depth" | "waitingRanks" | "awaitedRanks"> {
  /** The operation in words. */
  readonly what: string;
}

/** Joins links that differ only in which group of one kind they are in, such as all data-parallel groups. */
export function mergeChain(chain: readonly ChainLink[]): MergedLink[] {
  const alike = groupBy(chain, ({ depth, operation, group }) => JSON.stringify([depth, operation, group?.desc]));
  return [...alike.values()].flatMap((links) =>
    links.length > 2 ? [merge(links)] : links.map((link) => merge([link])),
  );
}

function merge(links: readonly ChainLink[]): MergedLink {
  const { depth = 1, operation = "", group, collectiveSeqId } = links[0] ?? {};
  const groupCount = new Set(links.map((link) => link.group?.name)).size;
  const kind = group && group.desc !== "undefined" ? `${group.desc} ` : "";
  return {
    depth,
    waitingRanks: distinctAscending(links.flatMap((link) => link.waitingRanks)),
    awaitedRanks: distinctAscending(links.flatMap((link) => link.awaitedRanks)),
    what:
      groupCount > 1 ? `${operation} in ${groupCount} ${kind}groups` : nameOperation(operation, collectiveSeqId, group),
  };
}
