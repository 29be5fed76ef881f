import { memorySource } from "@diag/io";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import * as core from "../../src/core.ts";
import { type Analysis, analyzeDumps } from "../../src/index.ts";
import { scenarios } from "../simulator/scenario.ts";
import { runTrial, simulate } from "../simulator/trial.ts";
import { writeLog } from "../simulator/write-log.ts";
import { unlessBug } from "../support/unless-bug.ts";

const verdictOf = (dumps) =>
  analyzeDumps(dumps).catch((error) => (error.name === "DiagError" ? undefined : Promise.reject(error)));

test("the analysis is never sure and wrong, and nearly always exact on full evidence", { timeout: 0 }, async () => {
  const numRuns = Number(process.env.DIAG_SIMULATOR_RUNS ?? 500);
  const tally = { runs: 0, undecided: 0, wrongByAssumption: 0, fullEvidence: 0, exact: 0, undecidedOnFullEvidence: 0 };
  const wrong = [];
  await fc.assert(
    fc.asyncProperty(scenarios, async (scenario) => {
      const { analysis, isWrong, breaksAssumption, hasFullEvidence, isExact } = await runTrial(scenario);
      const isUndecided = analysis?.status === "undecided";
      tally.runs++;
      tally.undecided += Number(isUndecided);
      tally.wrongByAssumption += Number(isWrong && breaksAssumption);
      tally.fullEvidence += Number(hasFullEvidence);
      tally.exact += Number(hasFullEvidence && isExact);
      tally.undecidedOnFullEvidence += Number(hasFullEvidence && isUndecided);
      if (isWrong && !breaksAssumption) wrong.push(scenario);
    }),
    { numRuns },
  );
  if (process.env.DIAG_SIMULATOR_RUNS) console.log({ ...tally, wrong: wrong.length });
  expect(wrong).toEqual([]);
  // A few hundred runs leave room for chance.
  expect(tally.exact / tally.fullEvidence).toBeGreaterThanOrEqual(numRuns >= 10_000 ? 0.99 : 0.97);
});

test("the order of the dumps changes nothing", () =>
  fc.assert(
    fc.asyncProperty(scenarios, async (scenario) => {
      const { dumps } = simulate(scenario);
      expect(await verdictOf(dumps.toReversed())).toEqual(await verdictOf(dumps));
    }),
    { numRuns: 60 },
  ));

test("relabelling the ranks relabels the verdict", () =>
  fc.assert(
    fc.asyncProperty(
      scenarios,
      fc.noBias(fc.array(fc.nat(), { minLength: 48, maxLength: 48 })),
      async (scenario, keys) => {
        const worldSize = scenario.tp * scenario.dp * scenario.pp;
        const labels = [...keys.slice(0, worldSize).keys()].sort((a, b) => keys[a] - keys[b]);
        const outline = (analysis: Analysis | undefined, label: (rank: number) => number) => ({
          status: analysis?.status,
          culprits: new Set(
            analysis?.findings.flatMap(({ cause, culpritRanks }) =>
              culpritRanks.map((rank) => `${label(rank)} ${cause}`),
            ),
          ),
          suspects: new Set(analysis?.suspectRanks.map(label)),
          victims: new Set(analysis?.findings.flatMap(({ victimRanks }) => victimRanks.map(label))),
        });
        // Without the world size, it matters whether the rank that left no dump is the highest.
        const analyse = (dumps) => analyzeDumps(dumps, { worldSize }).catch(unlessBug);
        const whole = { ...scenario, damage: scenario.damage.map(({ rank }) => ({ rank, keep: null })) };
        const relabelled = await analyse(simulate(whole, (place) => labels[place]).dumps);
        expect(outline(relabelled, (rank) => rank)).toEqual(
          outline(await analyse(simulate(whole).dumps), (rank) => labels[rank]),
        );
      },
    ),
    { numRuns: 150 },
  ));

test("a GPU that fails in a pipeline's transfer is found from the counts, where onlyActive left no entries", async () => {
  const mesh = { backend: "nccl", tp: 2, dp: 4, pp: 3, steps: 5, layers: 2, runAhead: 0, encoding: "json" };
  const recording = { ring: 2000, onlyActive: true, batchesTransfers: false, hooked: false, timedOut: false };
  const { dumps } = simulate({ ...mesh, ...recording, faults: [{ kind: "gpu", rank: 14, at: 578_875 }], damage: [] });
  expect((await analyzeDumps(dumps)).findings).toMatchObject([{ cause: "gpu_fault", culpritRanks: [14] }]);
});

test("the log of an NCCL job, with ranks unheard or beside its dumps, convicts no innocent rank", async () => {
  let convictions = 0;
  await fc.assert(
    fc.asyncProperty(scenarios, fc.uniqueArray(fc.nat(47), { maxLength: 2 }), async (drawn, unheard) => {
      const { plan, runs, truth, dumps } = simulate({ ...drawn, backend: "nccl", damage: [] });
      const log = memorySource(
        "job.log",
        writeLog(runs, (rank) => !unheard.includes(rank)),
      );
      const isGuilty = (rank) => truth.causes.has(rank) || truth.onCycle.has(rank) || plan.faulted.has(rank);
      const alone = await core.analyzeDumps([log]).catch(unlessBug);
      expect(alone?.status).not.toBe("healthy");
      convictions += Number(alone?.status === "fault");
      const [without, beside] = [
        await core.analyzeDumps(dumps).catch(unlessBug),
        await core.analyzeDumps([...dumps, log]).catch(unlessBug),
      ];
      const added = beside?.culpritRanks.filter((rank) => !without?.culpritRanks.includes(rank)) ?? [];
      expect([...(alone?.culpritRanks ?? []), ...added].filter((rank) => !isGuilty(rank))).toEqual([]);
    }),
    { numRuns: Number(process.env.DIAG_SIMULATOR_RUNS ?? 150) },
  );
  expect(convictions).toBeGreaterThan(0);
});
