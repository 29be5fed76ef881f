// How often the verdicts are wrong, and how often they find a real change. Seeded, so the figures repeat.
import { formatTable } from "@diag/terminal";
import { COMMITS, simulateSearch } from "./bisection.ts";
import { historyRates, tracedHistoryRate } from "./histories.ts";
import {
  NOISES,
  type Noise,
  pairedTestFindsSlower,
  type Simulated,
  seededRandom,
  simulateSuite,
  unpairedFalseAlarmRate,
} from "./simulation.ts";

const TRIALS = Number(process.argv[2] ?? 2000);
const PLAN = { minRuns: 10, maxRuns: 50, maxSeconds: Infinity };
const CHANGES = [1.02, 1.05, 1.1];
const random = seededRandom(1);

async function trials(noise: Noise, ratio: number, size: number, plan = PLAN, criteria = {}): Promise<Simulated[]> {
  const suites: Simulated[] = [];
  while (suites.length < TRIALS) suites.push(await simulateSuite(noise, ratio, size, plan, random, criteria));
  return suites;
}

function share<T>(items: readonly T[], holds: (item: T) => boolean): string {
  return `${((100 * items.filter(holds).length) / items.length).toFixed(1)}%`;
}

const raisesAlarm = ({ comparisons }: Simulated): boolean =>
  comparisons.some(({ verdict }) => verdict === "slower" || verdict === "faster");
const covers = (ratio: number, { comparisons }: Simulated): boolean =>
  comparisons.every(({ interval: [low, high] }) => low <= ratio && ratio <= Number(high));

const rows: string[][] = [];
for (const [name, noise] of Object.entries(NOISES)) {
  const unchanged = await trials(noise, 1, 1);
  const covered = unchanged.map((suite) => covers(1, suite));
  const powers: string[] = [];
  for (const ratio of CHANGES) {
    const changed = await trials(noise, ratio, 1);
    covered.push(...changed.map((suite) => covers(ratio, suite)));
    const ours = share(changed, ({ comparisons }) => comparisons[0]?.verdict === "slower");
    const rounds = changed.reduce((total, { meanRounds }) => total + meanRounds, 0) / TRIALS;
    powers.push(
      `${ours} / ${share(changed, () => pairedTestFindsSlower(noise, ratio, PLAN.maxRuns, random))} (${rounds.toFixed(0)})`,
    );
  }
  rows.push([
    name,
    share(unchanged, raisesAlarm),
    share(await trials(noise, 1, 10), raisesAlarm),
    share(await trials(noise, 1, 1, { ...PLAN, maxRuns: 200 }), raisesAlarm),
    share(await trials(noise, 1, 1, { ...PLAN, minRuns: 20, maxRuns: 20 }), raisesAlarm),
    share(await trials(noise, 1.1, 1, PLAN, { marginPercent: 10 }), raisesAlarm),
    share(covered, Boolean),
    ...powers,
  ]);
}

const titles = [
  "Noise",
  "Alarms, 1 benchmark",
  "Alarms, 10",
  "To 200 rounds",
  "--runs 20",
  "At a budget",
  "Coverage",
  "Power at 2%",
  "5%",
  "10%",
];
console.log(
  `${TRIALS} suites a cell, ${PLAN.minRuns} to ${PLAN.maxRuns} rounds. Targets: alarms at most 5%, coverage at least 93%.`,
);
console.log(`Power: ours / the paired t-test on all ${PLAN.maxRuns} rounds (our mean number of rounds).`);
console.log(
  formatTable(
    titles.map((title) => ({ title })),
    rows,
  ).join("\n"),
);

console.log("\nFalse alarms on the trace when all of A ran before all of B:");
const unpaired = [10, 30, 100].map((runs) => [
  `${runs} + ${runs}`,
  ...(["welch", "ours"] as const).map((test) => `${(100 * unpairedFalseAlarmRate(runs, test)).toFixed(1)}%`),
]);
console.log(formatTable([{ title: "Runs" }, { title: "Welch's test" }, { title: "Ours" }], unpaired).join("\n"));

console.log("\nHistories. Target: alarms in at most 5% of those that have only spikes.");
const percent = (rate: number): string => `${(100 * rate).toFixed(1)}%`;
const histories = [
  { length: 8, spikes: 0 },
  { length: 20, spikes: 2 },
  { length: 40, spikes: 1 },
  { length: 40, spikes: 3 },
  { length: 100, spikes: 8 },
].map((nights) => [
  `${nights.length}, ${nights.spikes}`,
  percent(historyRates({ ...nights, step: 1 }, TRIALS).marked),
  percent(historyRates({ ...nights, step: 1.1 }, TRIALS).placed),
]);
const historyTitles = ["Results, spikes", "Alarms", "A step of 10% is placed"].map((title) => ({ title }));
console.log(formatTable(historyTitles, histories).join("\n"));

console.log("\nHistories of unchanged code on the trace, whose own level moves:");
const traced = [8, 14, 40].map((length) => [
  String(length),
  ...[false, true].map((isInARow) => percent(tracedHistoryRate(length, isInARow, TRIALS))),
]);
const tracedTitles = ["Results", "Marked, if taken at random times", "In a row"].map((title) => ({ title }));
console.log(formatTable(tracedTitles, traced).join("\n"));

console.log(
  `\nBisecting ${COMMITS} commits. Targets on the trace: the right commit in 95%, and a wrong one in at most 2%.`,
);
const searches: string[][] = [];
for (const [name, noise] of Object.entries(NOISES)) {
  const replay = async (levelOf: (commit: number, culprit: number) => number) => {
    const outcomes = [];
    for (let trial = 0; trial < TRIALS / 4; trial++) {
      const culprit = 1 + (trial % COMMITS);
      outcomes.push({ culprit, ...(await simulateSearch(noise, (commit) => levelOf(commit, culprit), random)) });
    }
    return outcomes;
  };
  const stepped = await replay((commit, culprit) => (commit >= culprit ? 1.1 : 1));
  searches.push([
    name,
    share(stepped, ({ status, step, culprit }) => status === "found" && step?.to === culprit),
    share(stepped, ({ status, step, culprit }) => status === "found" && step?.to !== culprit),
    (stepped.reduce((total, { runs }) => total + runs, 0) / stepped.length).toFixed(0),
    share(await replay((commit) => 1.1 ** (commit / COMMITS)), ({ status }) => status === "found"),
    share(await replay(() => 1), ({ status }) => status === "found"),
  ]);
}
const searchTitles = ["Noise", "Right, at a step of 10%", "Wrong", "Runs", "Blames one, if gradual", "If absent"];
console.log(
  formatTable(
    searchTitles.map((title) => ({ title })),
    searches,
  ).join("\n"),
);
