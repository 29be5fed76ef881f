import { mapLimited, messageOf } from "@diag/calls";
import { isComparable, isSettled } from "../../analyse/compare/verdict.ts";
import { type SamplingPlan, stoppingLook } from "../../analyse/statistics/stopping.ts";
import { isCompared, type VerdictOptions } from "../../model/criteria.ts";
import { addEvent, emptySeries, type Sample, type Series } from "../../model/experiment.ts";
import type { Metric } from "../../model/metric.ts";
import type { Failure, RunEvent } from "../../model/saved-run.ts";
import { CommandFailure } from "../launch/runner.ts";

/** One benchmark, measured by one tool under every candidate. */
export interface Contest {
  readonly benchmark: string;
  readonly tool: string;
  readonly metrics: readonly Metric[];
  readonly candidates: readonly string[];
  readonly plan: SamplingPlan;
  /** How many candidates may be measured at once. */
  readonly concurrency: number;
  measure(candidate: string, round: number): Promise<Sample>;
}

export interface RoundRules {
  readonly order: "random" | "fixed";
  /** The source of the random order, from 0 up to 1. */
  readonly random: () => number;
  readonly criteria: VerdictOptions;
  /** Each comparison's part of the whole run's false-alarm budget. */
  readonly alpha: number;
  readonly signal?: AbortSignal | undefined;
  record(event: RunEvent): void;
  onRound(rounds: number, elapsedSeconds: number): void;
}

interface Entrant {
  readonly series: Series;
  rounds: number;
}

/** Takes rounds, each one sample of every candidate, until the plan says stop. Goes on from `earlier` events. */
export async function runRounds(contest: Contest, earlier: readonly RunEvent[], rules: RoundRules): Promise<void> {
  const { benchmark, tool } = contest;
  const own = earlier.filter(
    (event) => event.benchmark === benchmark && (event.tool === tool || event.type === "failure"),
  );
  if (own.some(({ type }) => type === "stop")) return;

  const entrants = contest.candidates.map((name): Entrant => ({ series: emptySeries(benchmark, name), rounds: 0 }));
  for (const event of own) apply(event, entrants);

  const startMs = performance.now();
  for (;;) {
    const running = entrants.filter(({ series }) => series.failure === null);
    if (running.length === 0) return;
    const rounds = Math.min(...running.map((entrant) => entrant.rounds));
    const elapsedSeconds = (performance.now() - startMs) / 1000;
    rules.onRound(rounds, elapsedSeconds);
    const isDecided = (share: number): boolean => allDecided(entrants, contest.metrics, rules, share);
    const isCounting = contest.metrics.some((metric) => metric.repeatable && isCompared(metric, rules.criteria));
    const look = stoppingLook(contest.plan, { rounds, elapsedSeconds, isCounting, isDecided });
    if (look) return rules.record({ type: "stop", benchmark, tool, ...look });

    const due = running.filter((entrant) => entrant.rounds === rounds);
    await mapLimited(
      rules.order === "random" ? shuffled(due, rules.random) : due,
      contest.concurrency,
      async (entrant) => {
        const event = await takeSample(contest, entrant, rules.signal);
        apply(event, entrants);
        rules.record(event);
      },
    );
  }
}

async function takeSample(contest: Contest, entrant: Entrant, signal: AbortSignal | undefined): Promise<RunEvent> {
  const place = { benchmark: contest.benchmark, tool: contest.tool, candidate: entrant.series.candidate };
  try {
    const { values, functions, circumstances } = await contest.measure(place.candidate, entrant.rounds);
    const checked = contest.metrics.map(({ name }) => [name, Number.isFinite(values[name]) ? values[name] : null]);
    // One profile for each candidate is enough, and they are large.
    const profile = entrant.rounds === 0 ? functions : undefined;
    return { type: "sample", ...place, values: Object.fromEntries(checked), functions: profile, circumstances };
  } catch (error) {
    signal?.throwIfAborted();
    return { type: "failure", ...place, failure: failureOf(error) };
  }
}

function failureOf(error: unknown): Failure {
  if (error instanceof CommandFailure)
    return { message: error.message, stderr: error.stderr, timedOut: error.timedOut };
  return { message: messageOf(error), stderr: "", timedOut: false };
}

function apply(event: RunEvent, entrants: readonly Entrant[]): void {
  if (event.type === "stop") return;
  const entrant = entrants.find(({ series }) => series.candidate === event.candidate);
  if (!entrant) return;
  addEvent(entrant.series, event);
  entrant.rounds += 1;
}

function allDecided(
  entrants: readonly Entrant[],
  metrics: readonly Metric[],
  rules: RoundRules,
  share: number,
): boolean {
  const [baseline, ...others] = entrants.map(({ series }) => series);
  // A lone candidate has no verdict to wait for, and samples until its time is up.
  if (!baseline || others.length === 0) return false;
  const judging = { criteria: rules.criteria, paired: true, alpha: rules.alpha * share };
  return others.every((candidate) =>
    metrics
      .filter((metric) => isCompared(metric, rules.criteria) && isComparable(baseline, candidate, metric))
      .every((metric) => isSettled(baseline, candidate, metric, judging)),
  );
}

export function shuffled<T>(items: readonly T[], random: () => number): T[] {
  const rest = [...items];
  return items.flatMap(() => rest.splice(Math.floor(random() * rest.length), 1));
}
