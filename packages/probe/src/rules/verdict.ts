import type { Warning } from "@diag/calls";
import { count } from "@diag/terminal";
import type { StepDigest, Tally } from "../analyse/steps/digest.ts";
import { type Gap, gapsOf, warningsOf } from "../analyse/steps/gaps.ts";
import { fewOfEach } from "../model/few-warnings.ts";
import { type FindingKind, findingKindSchema, type RunCheck } from "../model/results.ts";
import { stepName } from "../model/step-name.ts";
import { findingsOf, odditiesOf } from "./findings.ts";
import { lateRanks } from "./silent-ranks.ts";
import { RULES } from "./table.ts";

export interface VerdictOptions {
  readonly skip?: readonly FindingKind[];
  /** The steps that a server has yet to read. */
  readonly unreadSteps?: number;
  /** The run is being followed, so a step that awaits a rank will be judged again, and is no gap. */
  readonly isFollowed?: boolean;
}

/** The one answer about a run, for `check` and for the viewer. `all` ascend within a phase. */
export function verdictOf(
  all: readonly StepDigest[],
  { skip = [], unreadSteps = 0, isFollowed = false }: VerdictOptions,
): RunCheck {
  // A folder without records, such as a trainer's "checkpoint-500", is no step.
  const digests = all.filter(({ listedRanks }) => listedRanks.length > 0);
  const ranks = [...new Set(digests.flatMap((digest) => digest.ranks))].sort((a, b) => a - b);
  const findings = findingsOf(digests).filter(({ kind }) => !skip.includes(kind));
  const total = (field: keyof Tally): number => digests.reduce((sum, { tally }) => sum + tally[field], 0);
  const tally = { numbers: total("numbers"), arrays: total("arrays"), pictures: total("pictures") };
  const kinds = testableKinds(digests, tally).filter((kind) => !skip.includes(kind));
  const late = isFollowed || skip.includes("silent_rank") ? [] : lateRanks(digests);
  const gaps = gapsOf(digests, late, unreadSteps);

  const worldSize = digests.reduce((most, digest) => Math.max(most, digest.worldSize), 0);
  const ofRanks = worldSize > ranks.length ? `${ranks.length} of ${worldSize} ranks` : count(ranks.length, "rank");
  const scope = `${count(digests.length, "step")} on ${ofRanks}`;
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
    healthy: `Nothing is wrong in ${scope}. Checked ${looked} for ${listed(kinds)}.`,
  };
  return {
    schema: { name: "diag.probe.check", version: 1 },
    status,
    summary: sentences[status] + unchecked(gaps),
    steps: digests.length,
    ranks,
    checked: { ...tally, kinds },
    gaps: gaps.map(({ details: _, ...gap }) => gap),
    findings,
    warnings: fewOfEach([...gaps.flatMap(warningsOf), ...(isEmpty ? [nothingChecked] : []), ...odditiesOf(digests)]),
  };
}

function listed(parts: readonly string[]): string {
  return new Intl.ListFormat("en-GB").format(parts);
}

function unchecked(gaps: readonly Gap[]): string {
  return gaps.length > 0 ? ` Not checked: ${listed(gaps.map(({ message }) => message))}.` : "";
}

/** The kinds of finding that the run could have shown. */
function testableKinds(digests: readonly StepDigest[], tally: Tally): FindingKind[] {
  const testable = RULES.filter((rule) => rule.isTestable(digests, tally)).map(({ kind }) => kind);
  return findingKindSchema.options.filter((kind) => testable.includes(kind));
}
