import { type HistoryRule, warnOf } from "./rule.ts";

/** `order_unknown`: a change lies among commits that have no date, or share one, as after a rebase. */
export const orderUnknown: HistoryRule = {
  name: "order_unknown",
  check: ({ tracks }) =>
    warnOf(
      orderUnknown.name,
      tracks.filter(({ undecided }) => undecided === orderUnknown.name).map(({ name }) => name),
      (list) =>
        `Commits have no date, or share one, as after a rebase. Run diag bench history in a full clone of their repository to place the changes of ${list}.`,
    ),
};
