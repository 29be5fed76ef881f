import { expect, test } from "vitest";
import { simulateSearch } from "../../bench/bisection.ts";
import { NOISES, seededRandom } from "../../bench/simulation.ts";
import { searchCommits } from "../../src/analyse/bisect/search.ts";

const stepAt = (culprit) => (commit) => (commit >= culprit ? 1.1 : 1);

test("a step of 10% is found on the noise trace, with more runs than on a quiet machine", async () => {
  const random = seededRandom(1);
  const outcomes = [];
  for (let culprit = 1; culprit <= 64; culprit++) {
    outcomes.push({ culprit, ...(await simulateSearch(NOISES["busy VM trace"], stepAt(culprit), random)) });
  }
  const found = outcomes.filter(({ status }) => status === "found");
  expect(found.length).toBeGreaterThanOrEqual(61);
  expect(found.filter(({ step, culprit }) => step.to !== culprit).length).toBeLessThanOrEqual(1);
  const quiet = await simulateSearch(NOISES.drift, stepAt(20), random);
  expect(quiet.runs).toBeLessThan(found.reduce((total, { runs }) => total + runs, 0) / found.length);
});

test.each([
  ["gradual", (commit) => 1 + commit / 320, {}],
  ["no_slowdown", () => 1, {}],
  ["no_slowdown", (commit) => 1 / stepAt(9)(commit), {}],
  ["found", (commit) => (commit > 25 && commit < 40 ? undefined : stepAt(50)(commit)), { step: { to: 50 } }],
  ["among_skipped", (commit) => (commit === 20 ? undefined : stepAt(20)(commit)), { step: { from: 19, to: 21 } }],
])("a search can end as %s", async (status, levelOf, more) => {
  expect(await simulateSearch(NOISES.stalls, levelOf, seededRandom(1))).toMatchObject({ status, ...more });
});

test("ends that differ only in a third of their runs are not called alike", async () => {
  const round = async (_, commits, nth) => commits.map((commit) => (commit > 0 && nth % 3 === 0 ? 1 : 0));
  const rules = { margin: { up: 0.02 }, alpha: 0.05, maxRounds: 50 };
  expect((await searchCommits({ last: 1, round }, rules)).status).not.toBe("no_slowdown");
});
