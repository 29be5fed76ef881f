import { groupBy } from "@diag/stats";
import { type HistoryRule, warnOf } from "./rule.ts";

/** `changed_together`: all benchmarks changed at one result, which points at the machine. */
export const changedTogether: HistoryRule = {
  name: "changed_together",
  check({ tracks }) {
    const benchmarks = new Set(tracks.map(({ name }) => name)).size;
    const changes = tracks.flatMap(({ name, changes: own }) => own.map((change) => ({ name, ...change })));
    const shared = [...groupBy(changes, ({ verdict, label }) => `${verdict} at ${label}`)].flatMap(([what, alike]) =>
      benchmarks > 1 && new Set(alike.map(({ name }) => name)).size === benchmarks ? what : [],
    );
    return warnOf(
      changedTogether.name,
      shared,
      (list) => `Every benchmark got ${list}. The cause may be the machine or its load, and not the code.`,
    );
  },
};
