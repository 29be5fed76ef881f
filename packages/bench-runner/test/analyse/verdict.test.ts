import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { NOISES, seededRandom, simulateSuite, unpairedFalseAlarmRate } from "../../bench/simulation.ts";
import { compareSeries } from "../../src/analyse/compare/verdict.ts";
import { bettingBounds } from "../../src/analyse/statistics/betting.ts";
import { criticalT } from "../../src/analyse/statistics/student-t.ts";
import { emptySeries } from "../../src/model/experiment.ts";
import { metricOf } from "../../src/model/metric.ts";
import { drift } from "../../src/rules/drift.ts";
import { twoModes } from "../../src/rules/two-modes.ts";
import { around } from "../samples.ts";

const seriesOf = (samples) => ({ ...emptySeries("", "x"), samples: new Map([["wall", samples]]) });

function compare(before, after, { paired = true, repeatable = false, higherIsBetter = false, criteria = {} } = {}) {
  const metric = metricOf("process", { name: "wall", unit: "seconds", repeatable, higherIsBetter });
  return compareSeries(seriesOf(before), seriesOf(after), metric, { criteria, paired, alpha: 0.05 });
}

test.each([
  [0.05, 1, 12.7062],
  [0.05, 2, 4.3027],
  [0.05, 9, 2.2622],
  [0.01, 30, 2.75],
  [0.001, 5, 6.8688],
  [0.05, 1000, 1.9623],
])("the critical t at %d with %i degrees is the tables' %d", (alpha, degrees, expected) => {
  expect(criticalT(alpha, degrees)).toBeCloseTo(expected, 3);
});

test("a paired interval is the t interval of the log ratios", () => {
  // The log ratios are 0.1, 0.2 and 0.3: mean 0.2, standard error 0.1 / sqrt(3), t = 4.3027.
  const { ratio, interval, verdict } = compare([1, 5, 2], [Math.exp(0.1), 5 * Math.exp(0.2), 2 * Math.exp(0.3)]);
  expect([ratio, ...interval].map((value) => Math.log(value).toFixed(4))).toEqual(["0.2000", "-0.0484", "0.4484"]);
  expect(verdict).toBe("inconclusive");
});

test.each([
  ["slower", around(1), around(1.1).reverse()],
  ["faster", around(1), around(0.9).reverse()],
  ["equivalent", around(1), around(1.005).reverse()],
  ["inconclusive", around(1, 0.3), around(1.01, 0.3).reverse()],
  ["inconclusive", [1], [100]],
])("the verdict can be %s", (verdict, before, after) => {
  expect([compare(before, after).verdict, compare(before, after, { paired: false }).verdict]).toEqual([
    verdict,
    verdict,
  ]);
});

test("a count that repeats is judged by its limit, and one that does not is not taken as exact", () => {
  const judged = (before, after) => compare(before, after, { repeatable: true });
  expect(judged([1000], [1010])).toMatchObject({ verdict: "slower", method: "exact" });
  expect(judged([1000], [1005])).toMatchObject({ verdict: "equivalent", method: "exact" });
  expect(judged([1000, 1012], [1010, 1022])).toMatchObject({ verdict: "inconclusive", method: "unpaired" });
});

const stalling = (times, every, from) => times.map((time, round) => (round % every === from ? 2 * time : time));

test.each([true, false])("stalls on both sides hide no slowdown, and the figures agree (paired: %s)", (paired) => {
  const [a, b] = [stalling(around(1, 0.01, 50), 10, 3), stalling(around(1.05, 0.01, 50).reverse(), 10, 7)];
  const { verdict, before, after, ratio } = compare(a, b, { paired });
  expect([verdict, before, ratio, after / before]).toEqual([
    "slower",
    expect.closeTo(1, 2),
    expect.closeTo(1.05, 2),
    expect.closeTo(ratio, 12),
  ]);
});

test.each([
  [5, "slower"],
  [20, "inconclusive"],
])("a new stall in one run of %i is %s, and never equivalent", (every, verdict) => {
  const after = stalling(around(1, 0.005, 60).reverse(), every, 1);
  expect(compare(around(1, 0.005, 60), after)).toMatchObject({ verdict, inTail: true });
});

test.each([
  [1.08, false, "slower", "inconclusive"],
  [1.2, false, "slower", "slower"],
  [0.8, true, "slower", "slower"],
  [1.3, true, "faster", "faster"],
])(
  "a ratio of %d (higher is better: %s) is %s, and %s under a budget of 10%%",
  (ratio, higherIsBetter, ...verdicts) => {
    const judged = (criteria) => compare(around(1), around(ratio, 0.07), { criteria, higherIsBetter }).verdict;
    expect([judged({}), judged({ marginPercent: 10 })]).toEqual(verdicts);
  },
);

test("a betting interval that is looked at after every round still holds", () => {
  const random = seededRandom(1);
  const runs = Array.from({ length: 200 }, () => Array.from({ length: 30 }, () => random() - 0.5));
  const missed = runs.filter((all) => all.some((_, round) => bettingBounds(all.slice(0, round + 1), 0.1)[0] > 0));
  expect(missed.length).toBeLessThanOrEqual(10);
  expect(bettingBounds(around(0.1, 0.1, 20), 0.05).map((bound) => bound.toFixed(1))).toEqual(["0.1", "0.1"]);
});

describe("properties", () => {
  const jitter = fc.array(fc.integer({ min: -100, max: 100 }), { minLength: 1, maxLength: 12 });
  const side = fc
    .tuple(jitter, fc.constantFrom(1, 1.003, 1.1, 2), fc.constantFrom(1e-5, 1e-3))
    .map(([steps, centre, spread]) => steps.map((step) => centre * (1 + spread * step)));
  const OPPOSITE = { slower: "faster", faster: "slower", equivalent: "equivalent", inconclusive: "inconclusive" };

  test("swapping the sides inverts the verdict and the ratio", () =>
    fc.assert(
      fc.property(side, side, fc.boolean(), (a, b, paired) => {
        const [forward, backward] = [compare(a, b, { paired }), compare(b, a, { paired })];
        expect(backward.verdict).toBe(OPPOSITE[forward.verdict]);
        expect(forward.ratio * backward.ratio).toBeCloseTo(1, 12);
      }),
    ));

  test("units don't matter", () =>
    fc.assert(
      fc.property(side, side, fc.boolean(), fc.constantFrom(1e-9, 1e3, 1e12), (a, b, paired, unit) => {
        const [plain, scaled] = [1, unit].map((factor) =>
          compare(...[a, b].map((times) => times.map((time) => time * factor)), { paired }),
        );
        expect(scaled.verdict).toBe(plain.verdict);
        expect(scaled.interval[0]).toBeCloseTo(plain.interval[0], 8);
      }),
    ));

  test("the order of unpaired samples doesn't matter", () => {
    const shuffledToo = side.chain((times) =>
      fc.tuple(fc.constant(times), fc.shuffledSubarray(times, { minLength: times.length })),
    );
    return fc.assert(
      fc.property(shuffledToo, shuffledToo, ([a, shuffledA], [b, shuffledB]) => {
        expect(compare(shuffledA, shuffledB, { paired: false })).toEqual(compare(a, b, { paired: false }));
      }),
    );
  });
});

describe("calibration", () => {
  const plan = { minRuns: 10, maxRuns: 40, maxSeconds: Infinity };

  test.each(Object.keys(NOISES))(
    "under %s, with early stopping, at most one unchanged suite in 20 raises an alarm",
    async (name) => {
      const random = seededRandom(1);
      let alarms = 0;
      for (let trial = 0; trial < 400; trial++) {
        const { comparisons } = await simulateSuite(NOISES[name], 1, 3, plan, random);
        alarms += Number(comparisons.some(({ verdict }) => verdict === "slower" || verdict === "faster"));
      }
      expect(alarms).toBeLessThanOrEqual(20);
    },
  );

  test("a large change stops at the first look", async () => {
    const { comparisons, meanRounds } = await simulateSuite(NOISES.drift, 1.5, 1, plan, seededRandom(1));
    expect([comparisons[0].verdict, meanRounds]).toEqual(["slower", 10]);
  });

  test.each([10, 30])(
    "%i runs of A and then of B on the noise trace rarely differ, though Welch's test says so",
    (runs) => {
      expect(unpairedFalseAlarmRate(runs)).toBeLessThanOrEqual(0.05);
      expect(unpairedFalseAlarmRate(runs, "welch")).toBeGreaterThan(0.3);
    },
  );
});

test.each([
  [[], around(1, 0.1, 30)],
  [["drift"], around(1, 0.01, 30).map((time, round) => time * (1 + round / 60))],
  [["two_modes"], around(1, 0.01, 30).map((time, round) => time * (round % 3 ? 1 : 1.5))],
])("samples can warn of %j", (codes, times) => {
  const experiment = { series: [seriesOf(times)], paired: true };
  expect([drift, twoModes].flatMap((rule) => rule.check({ experiment })).map(({ code }) => code)).toEqual(codes);
});
