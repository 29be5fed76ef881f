import type { Warning } from "@diag/calls";
import { distinctAscending } from "@diag/stats";
import { count } from "@diag/terminal";
import type { StepDigest, Tally } from "../analyse/steps/digest.ts";
import { type Gap, gapsOf, warningsOf } from "../analyse/steps/gaps.ts";
import { fewOfEach } from "../model/few-warnings.ts";
import type { Omissions } from "../model/omissions.ts";
import type { Phase } from "../model/record.ts";
import { type AbandonedAttempt, type FindingKind, findingKindSchema, type RunCheck } from "../model/results.ts";
import { stepName } from "../model/step-name.ts";
import { findingsOf, odditiesOf } from "./findings.ts";
import type { PhaseJudge } from "./judge-phase.ts";
import { doubtsOf, stopsOf } from "./open-questions.ts";
import { RULES } from "./table.ts";

// With fewer saves the bars stand higher, and most of what happened lies between them.
const FEW_SAVES = 20;

/** All that was read of a run. */
export interface Evidence {
  /** The phases of the live attempt, and those of each abandoned one. */
  readonly live: readonly PhaseJudge[];
  readonly abandoned: readonly (readonly PhaseJudge[])[];
  readonly omissions: readonly Omissions[];
}

export interface VerdictOptions {
  readonly skip?: readonly FindingKind[];
  /** The steps that a server has yet to read. */
  readonly unreadSteps?: number;
  /** The run is being followed, so a step that awaits a rank will be judged again, and is no gap. */
  readonly isFollowed?: boolean;
  /** What the next steps may yet explain is no finding. */
  readonly isPatient?: boolean;
}

interface Verdict {
  readonly check: RunCheck;
  /** The steps whose standing changes with time alone. */
  readonly undecided: { phase: Phase; step: number }[];
}

/** The one answer about a run, for `check` and for the viewer. */
export function verdictOf({ live, abandoned: attempts, omissions }: Evidence, options: VerdictOptions): Verdict {
  const { skip = [], unreadSteps = 0, isFollowed = false } = options;
  const episodes = live.flatMap((judge) => judge.episodes()).filter(({ kind }) => !skip.includes(kind));
  const findings = findingsOf(episodes, options.isPatient);
  const abandoned = attempts.map((judges) => describeAttempt(judges, skip));
  const ranks = distinctAscending(live.flatMap((judge) => [...judge.ranks]));
  const total = (field: keyof Tally): number => live.reduce((sum, { tally }) => sum + tally[field], 0);
  const tally = { numbers: total("numbers"), arrays: total("arrays"), pictures: total("pictures") };
  const kinds = testableKinds(live, tally).filter((kind) => !skip.includes(kind));
  const late = isFollowed ? [] : episodes.filter(({ standing }) => standing === "late");
  const stops = stopsOf(live, episodes);
  const unread = gapsOf(
    omissions,
    late.map(({ phase, stretch, message }) => `At ${phase} step ${stretch.firstStep}, ${message}.`),
    unreadSteps,
  );
  const gaps = [...unread, ...stops.gaps, ...(findings.length > 0 ? [] : doubtsOf(episodes))];
  const torn = omissions.flatMap(({ warnings }) => warnings.filter(({ code }) => code === "torn_log"));

  const steps = live.reduce((sum, judge) => sum + judge.steps, 0);
  const worldSize = Math.max(0, ...live.map((judge) => judge.worldSize));
  const ofRanks = worldSize > ranks.length ? `${ranks.length} of ${worldSize} ranks` : count(ranks.length, "rank");
  const scope = `${count(steps, "save")}${spanOf(live)} on ${ofRanks}`;
  const values = [
    [tally.numbers, "number"],
    [tally.arrays, "array"],
    [tally.pictures, "picture"],
  ] as const;
  const looked = listed(values.filter(([size]) => size > 0).map(([size, noun]) => count(size, noun)));
  const isEmpty = kinds.length === 0 || looked === "";
  const nothingChecked: Warning = {
    code: "nothing_checked",
    message: "No number, array or picture was checked: the run has none that can be read, or the filters leave none.",
  };
  const [first] = findings;
  const status = first ? "fault" : isEmpty || gaps.length > 0 ? "undecided" : "healthy";
  const found = isEmpty ? `nothing was checked in ${scope}` : `nothing was found in ${looked} of ${scope}`;
  const sentences = {
    fault: `The first bad step is ${first && stepName(first)}: ${first?.message}.`,
    undecided: `Undecided: ${found}.`,
    healthy: `Nothing is wrong in ${scope}. Checked ${looked} for ${listed(kinds)}.${caveatOf(live)}`,
  };
  const check: RunCheck = {
    schema: { name: "diag.probe.check", version: 1 },
    status,
    summary: sentences[status] + unchecked(gaps) + setApart(abandoned),
    steps,
    ranks,
    checked: { ...tally, kinds },
    gaps: gaps.map(({ details: _, ...gap }) => gap),
    findings,
    abandoned,
    warnings: fewOfEach([
      ...gaps.flatMap(warningsOf),
      ...(isEmpty ? [nothingChecked] : []),
      ...abandoned.map(rollbackWarning),
      ...stops.warnings,
      ...odditiesOf(live, episodes),
      ...torn,
    ]),
  };
  const mayTurn = episodes.filter(({ kind, standing }) => kind === "silent_rank" && standing !== "fault");
  return { check, undecided: mayTurn.map(({ phase, stretch }) => ({ phase, step: stretch.firstStep })) };
}

function describeAttempt(judges: readonly PhaseJudge[], skip: readonly FindingKind[]): AbandonedAttempt {
  // Ranks do not all stop at the same step when a job is killed.
  const episodes = judges
    .flatMap((judge) => judge.episodes())
    .filter(({ kind }) => kind !== "silent_rank" && !skip.includes(kind));
  return {
    firstStep: Math.min(...judges.map(({ firstStep }) => firstStep)),
    lastStep: Math.max(...judges.map(({ lastStep }) => lastStep)),
    steps: judges.reduce((sum, { steps }) => sum + steps, 0),
    endedAtMs: Math.max(...judges.map(({ lastSavedAtMs }) => lastSavedAtMs)),
    findings: findingsOf(episodes),
  };
}

function rollbackWarning({ firstStep, lastStep, findings: [first] }: AbandonedAttempt): Warning {
  const fault = first ? ` That attempt went bad at step ${stepName(first)}: ${first.message}.` : "";
  return {
    code: "rolled_back",
    message: `A rollback abandoned what was saved at ${stepRange(firstStep, lastStep)}.${fault}`,
  };
}

function stepRange(firstStep: number, lastStep: number): string {
  return firstStep === lastStep ? `step ${firstStep}` : `steps ${firstStep} to ${lastStep}`;
}

function spanOf(live: readonly PhaseJudge[]): string {
  if (live.length === 0) return "";
  const firstStep = Math.min(...live.map((judge) => judge.firstStep));
  return ` (${stepRange(firstStep, Math.max(...live.map((judge) => judge.lastStep)))})`;
}

function caveatOf(live: readonly PhaseJudge[]): string {
  return live.every(({ steps }) => steps < FEW_SAVES)
    ? " So few saves are little to go on: a slow or moderate change, or one between saves, would not show."
    : "";
}

function setApart(abandoned: readonly AbandonedAttempt[]): string {
  const bad = abandoned.filter(({ findings }) => findings.length > 0).length;
  return abandoned.length > 0
    ? ` Kept apart: ${count(abandoned.length, "abandoned attempt")}${bad > 0 ? `, of which ${bad} went bad` : ""}.`
    : "";
}

function listed(parts: readonly string[]): string {
  return new Intl.ListFormat("en-GB").format(parts);
}

function unchecked(gaps: readonly Gap[]): string {
  return gaps.length > 0 ? ` Not checked: ${listed(gaps.map(({ message }) => message))}.` : "";
}

/** The kinds of finding that the run could have shown. */
function testableKinds(live: readonly PhaseJudge[], tally: Tally): FindingKind[] {
  const any = (way: keyof StepDigest["compared"]): boolean => live.some(({ compared }) => compared[way]);
  const coverage = {
    tally,
    compared: { withinRank: any("withinRank"), acrossRanks: any("acrossRanks") },
    series: live.flatMap((judge) => judge.series),
    hasSharedKey: live.some((judge) => judge.hasSharedKey),
  };
  const testable = RULES.filter((rule) => rule.isTestable(coverage)).map(({ kind }) => kind);
  return findingKindSchema.options.filter((kind) => testable.includes(kind));
}
