import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { historyRates } from "../bench/histories.ts";
import { normal, seededRandom } from "../bench/simulation.ts";
import { changePoints } from "../src/analyse/history/change-points.ts";
import { shapeOf } from "../src/analyse/history/steps.ts";
import { benchHistorySchema, followHistory, formatHistory } from "../src/index.ts";
import { around, fixtureText, suiteOf } from "./samples.ts";

/** Saved runs of one command at these levels, a commit a day, under file names that sort the other way. */
function folderOfRuns(levels, edit = (run) => run) {
  const folder = scratchDir();
  const template = JSON.parse(fixtureText("saved/version-1.json"));
  for (const [day, level] of levels.entries()) {
    const events = around(level, 0.01).map((wall) => ({
      type: "sample",
      benchmark: "",
      tool: "process",
      candidate: "app",
      values: { wall },
    }));
    const commit = { id: `commit${day}`, committedAt: new Date(Date.UTC(2026, 0, 1 + day)).toISOString() };
    writeFileSync(
      join(folder, `${99 - day}.json`),
      JSON.stringify(edit({ ...template, candidates: [{ name: "app" }], events, commit }, day)),
    );
  }
  return folder;
}

const changesOf = ({ tracks }) =>
  tracks[0].changes.map(({ label, verdict, ratio }) => [label, verdict, ratio.toFixed(2)]);

test("results are followed in commit order, and a regression and its repair are marked", async () => {
  const history = benchHistorySchema.parse(
    await followHistory([folderOfRuns([1, 1.01, 0.99, 1, 1.2, 1.21, 1.19, 1, 1.01, 0.99])]),
  );
  expect(changesOf(history)).toEqual([
    ["commit4", "slower", "1.20"],
    ["commit7", "faster", "0.83"],
  ]);
  expect(formatHistory(history)).toMatch(/^"app" got faster at commit7 .*, after it got slower at commit4 /);
});

test("the text leads with a slowdown beside a larger gain, and its trend shows a long history whole", async () => {
  const levels = [...Array(8).fill(2), ...Array(14).fill(1), ...Array(6).fill(1.2)];
  const text = formatHistory(await followHistory([folderOfRuns(levels)]));
  expect(text).toMatch(/^"app" got slower at commit22 /);
  expect(text).toMatch(/ █{7}▁{12}▃{5} /);
});

test("a regression in the newest result is marked, even in a short history", async () => {
  expect(changesOf(await followHistory([folderOfRuns([1, 1, 1.3])]))).toEqual([["commit2", "slower", "1.30"]]);
});

test("a stray file in the folder is a warning", async () => {
  const folder = folderOfRuns([1, 1]);
  writeFileSync(join(folder, "package.json"), "{}");
  const history = await followHistory([folder]);
  expect([changesOf(history), history.warnings.map(({ code }) => code)]).toEqual([[], ["skipped"]]);
  await expect(followHistory([scratchDir()])).rejects.toMatchObject({ code: "no_results" });
});

const STEP = [1, 1, 1, 1, 1, 2, 2, 2];
const rebased = (run) => ({ ...run, commit: { ...run.commit, committedAt: "2026-01-01T00:00:00Z" } });

test("commits of one date stand in the order of their ancestry, and without it no change is placed", async () => {
  const withLineage = (run, day) => ({
    ...rebased(run),
    lineages: { [run.commit.id]: { latestSeconds: 1, generation: day } },
  });
  expect(changesOf(await followHistory([folderOfRuns(STEP, withLineage)]))).toEqual([["commit5", "slower", "2.00"]]);
  const { tracks } = await followHistory([folderOfRuns(STEP, rebased)]);
  expect(tracks).toMatchObject([{ changes: [], undecided: "order_unknown" }]);
});

test.each([[[1, 2]], [[1.0, 1.06, 2.1, 1.97]]])("single times %j earn no all-clear", async (levels) => {
  const history = await followHistory([folderOfRuns(levels, (run) => ({ ...run, events: run.events.slice(0, 1) }))]);
  expect(formatHistory(history)).toMatch(/^No telling whether anything changed. Too few results to tell: "app"/);
});

test("a failure in the newest run, and files that are not read, are in the first line", async () => {
  const failure = { message: "exited with 1", stderr: "", timedOut: false };
  const failLast = (run, day) => (day < 3 ? run : { ...run, events: [{ ...run.events[0], type: "failure", failure }] });
  const folder = folderOfRuns([1, 1, 1, 1], failLast);
  writeFileSync(join(folder, "new.json.bak"), "");
  const [firstLine] = formatHistory(await followHistory([folder])).split("\n");
  expect(firstLine).toMatch(/Failed in the newest run: "app". Left out: .*new.json.bak, app in .*96.json/);
});

test.each([
  ["tight samples", 1e-6, 11],
  ["single samples", Infinity, 0],
])("scatter between runs is rarely taken for a change, with %s", (_, variance, degrees) => {
  const random = seededRandom(1);
  for (const length of [8, 15, 40]) {
    const histories = Array.from({ length: 400 }, () =>
      Array.from({ length }, () => ({ value: 0.05 * normal(random), variance, degrees })),
    );
    expect(
      histories.filter((levels) => changePoints(levels, { up: 0.02, down: 0.02 }, 0.05).length > 0).length,
    ).toBeLessThanOrEqual(20);
  }
});

const single = (run) => ({ ...run, events: run.events.slice(0, 1) });

test("a step is found in eight single times, unless it is within the budget", async () => {
  const folder = folderOfRuns([1.0, 1.06, 0.95, 1.02, 2.1, 1.97, 2.08, 1.95], single);
  expect(changesOf(await followHistory([folder]))).toEqual([["commit4", "slower", "2.01"]]);
  expect(changesOf(await followHistory([folder], { marginPercent: 99 }))).toEqual([]);
});

test("spikes are no changes, and after some, neither is one odd newest result", async () => {
  const levels = [1, 1, 1, 1.4, 1, 1, 0.7, 1, 1, 1, 1.3, 1.3, 1, 1, 1];
  const history = await followHistory([folderOfRuns(levels)]);
  expect(history.tracks[0].points.flatMap(({ spike }, index) => (spike ? index : []))).toEqual([3, 6, 10, 11]);
  expect(formatHistory(history)).toMatch(/^No lasting change in 1 benchmark over 15 results, only 4 spikes.\n/);
  const [once, twice] = [[1.5], [1.5, 1.5]].map((newest) => followHistory([folderOfRuns([...levels, ...newest])]));
  expect((await once).tracks).toMatchObject([{ changes: [], undecided: "maybe_spike" }]);
  expect(changesOf(await twice)).toEqual([["commit15", "slower", "1.50"]]);
});

test("an odd oldest result earns no all-clear", async () => {
  expect(formatHistory(await followHistory([folderOfRuns([1, ...Array(9).fill(2)])]))).toContain(
    "Off in the oldest result",
  );
});

test("a regression that is only partly repaired leaves the latest level above the best", async () => {
  const history = await followHistory([folderOfRuns([1, 1, 1, 1, 1.5, 1.5, 1.5, 1.2, 1.2, 1.2])]);
  expect(formatHistory(history)).toContain('"app" is now +20.0% from its best level.');
});

test("files that are named after unknown commits are not taken to be in order", async () => {
  const names = ["1a2b3c4", "2b3c4d5", "3c4d5e6", "4d5e6f7", "5e6f7a8", "6f7a8b9"];
  const resultsAt = (level) => JSON.stringify({ results: [{ command: "app", times: around(level) }] });
  const folder = suiteOf(
    Object.fromEntries(names.map((name, index) => [`${name}.json`, resultsAt(index < 3 ? 2 : 1)])),
  );
  const { tracks, warnings } = await followHistory([folder]);
  expect(tracks).toMatchObject([{ changes: [], undecided: "order_unknown" }]);
  expect(warnings.map(({ code }) => code)).toContain("undated");
});

test("at most one in 20 histories of spikes raises an alarm, and a step among spikes is placed", () => {
  expect(historyRates({ length: 40, spikes: 3, step: 1 }, 300).marked).toBeLessThanOrEqual(0.05);
  expect(historyRates({ length: 40, spikes: 3, step: 1.1 }, 300).placed).toBeGreaterThan(0.9);
});

const folderOfTimes = (results) =>
  suiteOf(
    Object.fromEntries(
      results.map((times, index) => [`${index + 10}.json`, JSON.stringify({ results: [{ command: "app", times }] })]),
    ),
  );

test("small blips beside a large one are spikes too", async () => {
  const levels = [10.1, 10.1, 11.4, 10.1, 11.9, 10.1, 10.1, 30.1, 10.1, 10.1, 10.1, 10.1];
  const [{ points, changes }] = (await followHistory([folderOfRuns(levels)])).tracks;
  expect([changes, points.flatMap(({ spike }, index) => (spike ? index : []))]).toEqual([[], [2, 4, 7]]);
});

test.each([
  [[24.5, 23.4, 21.6], 8],
  [[], 5],
])("a step of 30%% is found among noisy runs, after %j", async (start, index) => {
  const levels = [...start, 15.5, 18.4, 15.3, 15.5, 15.4, 19.9, 19.5, 20.5, 22.6, 19.9, 21.7];
  const spread = [0.8, 0.85, 0.9, 0.95, 1, 1, 1.05, 1.1, 1.18, 1.25];
  const history = await followHistory([folderOfTimes(levels.map((level) => spread.map((part) => level * part)))]);
  expect(history.tracks[0].changes.at(-1)).toMatchObject({ index, verdict: "slower", ratio: expect.closeTo(1.3, 1) });
});

test("a noisy history says what it could hide, and a step of that size is mostly found", async () => {
  const random = seededRandom(3);
  const noisy = (step) => Array.from({ length: 16 }, (_, day) => 0.05 * normal(random) + (day < 8 ? 0 : step));
  const history = await followHistory([folderOfTimes(noisy(0).map((value) => [Math.exp(value)]))]);
  expect(formatHistory(history)).toMatch(/^No change stands out .*, but noise could hide a step of \+\d/);
  const shapeAt = (step) =>
    shapeOf(
      noisy(step).map((value) => ({ value, variance: Infinity, degrees: 0 })),
      { up: 0.02, down: 0.02 },
      0.05,
    );
  const found = Array.from({ length: 200 }, () => shapeAt(shapeAt(0).detectable).steps.length > 0);
  expect(found.filter(Boolean).length).toBeGreaterThan(140);
});

test.each([
  [2, ["changed_together", "undated"]],
  [1, ["undated"]],
])("a step beside a benchmark that changes %d times warns of %j", async (factor, codes) => {
  const fileOf = (level) =>
    JSON.stringify({
      results: [level, level > 1 ? factor : 1].map((own, nth) => ({ command: `c${nth}`, times: around(own) })),
    });
  const folder = suiteOf(Object.fromEntries(STEP.map((level, day) => [`${day}.json`, fileOf(level)])));
  expect((await followHistory([folder])).warnings.map(({ code }) => code)).toEqual(codes);
});
