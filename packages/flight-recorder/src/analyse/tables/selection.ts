import { DiagError, validate } from "@diag/calls";
import { count, listSome } from "@diag/terminal";
import * as z from "zod";
import type { Job } from "../../model/job.ts";

/** Tables and entry lists have an object for each entry, unlike the verdict. */
const MAX_LISTED_ENTRIES = 3_000_000;

export interface GroupSelection {
  /** Only the groups with one of these names or descriptions. Default: all. */
  readonly groups?: readonly string[] | undefined;
}

const selectionSchema = z.object({ groups: z.array(z.string()).optional(), ranks: z.array(z.int().min(0)).optional() });

export interface Selection {
  hasGroup(name: string, desc: string): boolean;
  hasRank(rank: number): boolean;
}

/** Checks the filters against the job, so that a typing mistake does not pass for an empty result. */
export function select(
  job: Job,
  options: GroupSelection & { readonly ranks?: readonly number[] | undefined },
  caller: string,
): Selection {
  const { groups, ranks } = validate(selectionSchema, options, caller, "invalid_option");
  const names = new Set(job.groups.flatMap(({ name, desc }) => [name, desc]));
  if (groups && !groups.some((group) => names.has(group))) {
    throw new DiagError(
      "invalid_option",
      `no group is named ${listSome(groups)}; the dumps have ${listSome([...names], 8)}`,
    );
  }
  if (ranks && !ranks.some((rank) => rank < job.ranks.length)) {
    throw new DiagError("invalid_option", `the job has ${count(job.ranks.length, "rank")}, and none of those selected`);
  }
  const wantedRanks = ranks && new Set(ranks);
  const selection: Selection = {
    hasGroup: (name, desc) => !groups || groups.includes(name) || groups.includes(desc),
    hasRank: (rank) => wantedRanks?.has(rank) ?? true,
  };
  const entries = job.ranks
    .flatMap(({ lanes }) => lanes)
    .filter(({ rank, group }) => selection.hasRank(rank) && selection.hasGroup(group.name, group.desc))
    .reduce((sum, { collectives, transfers }) => sum + collectives.length + transfers.length, 0);
  if (entries > MAX_LISTED_ENTRIES) {
    const found = `${count(entries, "entry", "entries")} are too many to list (the limit is ${MAX_LISTED_ENTRIES})`;
    throw new DiagError("too_large", `${found}; choose some groups (--pg-filters) or ranks (-j --selected-ranks)`);
  }
  return selection;
}
