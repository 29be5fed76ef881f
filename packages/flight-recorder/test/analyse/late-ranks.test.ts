import { expect, test } from "vitest";
import { analyzeDumps } from "../../src/index.ts";
import { makeJob, range, START_NS } from "../support/dumps.ts";

interface Timing {
  ranks?: number;
  backend?: string;
  /** How long a rank computes before a collective. */
  workMs: (rank: number, step: number) => number;
  skewMs?: (rank: number) => number;
  hosts?: string[];
}

/** Blocking collectives, each of which ends a millisecond after its last member arrives. */
async function lateRanks({ ranks = 4, backend = "gloo", workMs, skewMs = () => 0, hosts }: Timing) {
  const entries = range(ranks).map(() => []);
  const toNs = (rank: number, timeMs: number) => START_NS + BigInt(Math.round(1e6 * (timeMs + skewMs(rank))));
  for (let step = 0, nowMs = 0; step < 60; step++) {
    const arrivals = range(ranks).map((rank) => nowMs + workMs(rank, step) + ((rank * 7 + step * 13) % 10) / 10);
    nowMs = Math.max(...arrivals) + 1;
    for (const [rank, atMs] of arrivals.entries()) {
      entries[rank].push({
        time_created_ns: toNs(rank, atMs),
        time_discovered_completed_ns: backend === "nccl" ? toNs(rank, nowMs) : null,
      });
    }
  }
  const analysis = await analyzeDumps(makeJob(entries, { backend }), { hosts });
  expect(analysis.status).toBe("healthy");
  return analysis.lateRanks.map(({ rank, lateByMs }) => [rank, Math.round(lateByMs / 10) * 10]);
}

const slowLoader = (rank: number, step: number) => (step % 3 > 0 ? 2 : rank === 1 ? 70 : 30);
const alwaysSlow = (rank: number) => (rank === 1 ? 70 : 30);
const wildClocks = (rank: number) => [0, -4000, 25, 90_000][rank];

test.each<[string, Timing]>([
  ["once a step", { workMs: slowLoader }],
  ["once a step, whatever the clocks", { workMs: slowLoader, skewMs: wildClocks }],
  ["once a step, in a pair", { ranks: 2, workMs: slowLoader, skewMs: wildClocks }],
  ["always, where finishing times line the clocks up", { backend: "nccl", workMs: alwaysSlow, skewMs: wildClocks }],
  [
    "always, beside a rank on the same host",
    { workMs: alwaysSlow, skewMs: (rank) => (rank < 2 ? 0 : 500), hosts: ["a", "a", "b", "b"] },
  ],
  ["always, while the others do nothing but wait", { workMs: (rank) => (rank === 1 ? 41 : 1) }],
])("a rank that is late %s is pointed out", async (_, timing) => expect(await lateRanks(timing)).toEqual([[1, 40]]));

test.each<[string, Timing]>([
  ["clocks that differ", { workMs: () => 30, skewMs: wildClocks }],
  ["clocks that differ by less than a step", { backend: "nccl", workMs: () => 100, skewMs: (rank) => 20 * rank }],
  ["clocks that differ in a pair", { ranks: 2, workMs: () => 30, skewMs: wildClocks }],
  ["delays that go round", { workMs: (rank, step) => (step % 4 === rank ? 70 : 30) }],
  ["one slow step", { workMs: (rank, step) => (rank === 1 && step === 9 ? 900 : 30) }],
])("%s make nobody late", async (_, timing) => expect(await lateRanks(timing)).toEqual([]));
