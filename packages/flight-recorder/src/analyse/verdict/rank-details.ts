import { getOrSet, groupBy } from "@diag/stats";
import type { Analysis, RankDetails } from "../../model/analysis-schema.ts";
import { callAt, type EntryRef, type Frame } from "../../model/dump.ts";
import { userFrame } from "../../model/frames.ts";
import type { Rank } from "../../model/job.ts";
import { type Account, formatQuote } from "../../model/testimony.ts";
import { framesOf } from "../logs/places.ts";
import { lastOperations } from "./timeline.ts";
import type { Verdict } from "./verdict.ts";

// About one step of a small job.
const OPERATIONS_PER_RANK = 8;
// In a larger job, ranks are still alike where only the numbers of their groups, or those in their log lines, differ.
const MAX_RANKS_TOLD_APART = 256;

/** What each rank did last, once for all ranks that are alike in that. Ranks of different `roles` are not alike. */
export async function describeRanks(
  { situation }: Verdict,
  roles: readonly ReadonlySet<number>[],
  pace: () => Promise<void>,
): Promise<NonNullable<Analysis["rankDetails"]>> {
  const { ranks, testimony } = situation.rollCall.job;
  const stackIds = new Map<readonly Frame[], string>();
  const idOf = (frames: readonly Frame[]): string =>
    getOrSet(stackIds, frames, () => frames.map(({ name, line }) => `${name}:${line}`).join());
  const isLarge = ranks.length > MAX_RANKS_TOLD_APART;
  const alike = new Map<string, RankDetails>();
  for (const own of ranks) {
    await pace();
    const { rank } = own;
    const account = testimony?.accounts.get(rank);
    const recent = lastOperations(situation, own, OPERATIONS_PER_RANK).map((one) => {
      return isLarge && /^[1-9]\d*$/.test(one.group) ? { ...one, group: "a subgroup" } : one;
    });
    const stack = stackNow(own, account);
    const lastStack = framesAt(recent.at(-1)?.entry);
    const logLines = linesOf(account);
    const key = [
      roles.findIndex((role) => role.has(rank)),
      ...recent.map(({ label, group, finished }) => `${label} ${group} ${finished}`),
      idOf(stack),
      idOf(lastStack),
      isLarge ? logLines.join().replace(/\d+/g, "") : logLines,
    ].join("\n");
    getOrSet(alike, key, () => ({
      ranks: [],
      operations: recent.map(({ label, group, finished, entry }) => {
        return { label, group, finished, frame: userFrame(framesAt(entry)) ?? null };
      }),
      stack: [...stack],
      lastOperationStack: [...lastStack],
      logLines,
    })).ranks.push(rank);
  }
  return [...alike.values()];
}

const NO_FRAMES: readonly Frame[] = [];

function stackNow({ observation }: Rank, account: Account | undefined): readonly Frame[] {
  return observation?.stack ?? (account && (framesOf(account) ?? account.error?.frames)) ?? NO_FRAMES;
}

function framesAt(entry: EntryRef | undefined): readonly Frame[] {
  return entry ? callAt(entry.dump, entry.index).frames : NO_FRAMES;
}

function linesOf(account: Account | undefined): string[] {
  if (!account) return [];
  const { timeouts, progress, launches, error, stack, exit } = account;
  const quotes = [...timeouts, ...progress, ...launches, error, stack, exit].flatMap((one) => one?.quote ?? []);
  const byFile = [...groupBy(quotes, ({ path }) => path).values()];
  return [...new Set(byFile.flatMap((own) => own.sort((a, b) => a.line - b.line).map(formatQuote)))];
}
