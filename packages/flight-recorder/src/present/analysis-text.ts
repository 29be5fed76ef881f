import { count, inert, palette, shorten, type TextOptions } from "@diag/terminal";
import type { Analysis, ChainLink, Finding, OpenQuestion } from "../model/analysis-schema.ts";
import type { Frame } from "../model/dump.ts";
import { formatFrame } from "../model/frames.ts";
import { agree, nameDuration, nameRanks } from "../model/wording.ts";
import { mergeChain } from "./merge-chain.ts";

/** The options of `formatAnalysis`. */
export interface AnalysisTextOptions extends TextOptions {
  /** The most findings to list. Default: 10. */
  readonly maxFindings?: number | undefined;
}

// These keep the text to one screen at any size.
const DETAILED_FINDINGS = 2;
const MAX_CHAIN_LINES = 4;
const MAX_WARNINGS = 6;
const MAX_LINE_LENGTH = 400;

/**
 * The verdict as text for a terminal: the answer, the evidence, and what to try.
 *
 * @example
 * console.log(formatAnalysis(await analyzeDumps("dumps/")));
 */
export function formatAnalysis(analysis: Analysis, { maxFindings = 10, ...options }: AnalysisTextOptions = {}): string {
  const { status, summary, findings, openQuestions, warnings, live } = analysis;
  const paint = palette(options);
  const tone = { healthy: paint.good, fault: paint.bad, undecided: paint.doubt }[status];
  const hosts = new Map(analysis.hosts.flatMap(({ name, ranks }) => ranks.map((rank) => [rank, name] as const)));
  const name = (ranks: readonly number[]): string => nameRanks(ranks, (rank) => hosts.get(rank));
  const heading = (text: string): string[] => (summary.includes(text) ? [] : [paint.strong(line(text))]);

  const listed = findings.slice(0, maxFindings);
  const blocks = [
    [
      paint.strong(tone(shorten(inert(summary), 2 * MAX_LINE_LENGTH))),
      ...(live?.progress === "stuck"
        ? [`The job is stuck: nothing has moved there for ${nameDuration(live.stillForMs)}.`]
        : []),
    ],
    ...listed
      .slice(0, DETAILED_FINDINGS)
      .map((finding) => [...heading(finding.summary), ...findingLines(finding, name)]),
    [
      ...listed.slice(DETAILED_FINDINGS).map((finding) => line(finding.summary)),
      ...(findings.length > listed.length
        ? [`${count(findings.length - listed.length, "more finding")} in the JSON.`]
        : []),
    ],
    ...openQuestions
      .filter(({ code }) => code !== "mismatch_tie")
      .map((question, index) => [...heading(question.summary), ...(index === 0 ? questionLines(question, name) : [])]),
    [
      ...warnings.slice(0, MAX_WARNINGS).map(({ message }) => paint.doubt(line(`Warning: ${message}`))),
      ...(warnings.length > MAX_WARNINGS
        ? [`${count(warnings.length - MAX_WARNINGS, "more warning")} in the JSON.`]
        : []),
    ],
  ];
  return `${blocks
    .filter((block) => block.length > 0)
    .map((block) => block.join("\n"))
    .join("\n\n")}\n`;
}

type RankNamer = (ranks: readonly number[]) => string;

function findingLines(
  { cause, culpritRanks, suspectRanks, victimRanks, culprits, evidence, chain, advice }: Finding,
  name: RankNamer,
): string[] {
  return [
    ...labelled("Cause", [cause]),
    ...(culpritRanks.length > 0
      ? labelled(agree(culpritRanks, "Culprit", "Culprits"), [name(culpritRanks)])
      : labelled("Suspects", [name(suspectRanks)])),
    ...labelled("Victims", victimRanks.length > 0 ? [nameRanks(victimRanks)] : []),
    ...labelled("Evidence", evidence),
    ...labelled("Stack", stackLines(culprits[0]?.stack ?? [])),
    ...labelled("Chain", chainLines(chain)),
    ...labelled("Try", [advice]),
  ];
}

/** The evidence has named the innermost frame already. */
function stackLines(frames: readonly Frame[]): string[] {
  return frames.length > 1 ? [frames.map(formatFrame).join(" < ")] : [];
}

function questionLines({ suspectRanks, evidence = [], chain, advice }: OpenQuestion, name: RankNamer): string[] {
  return [
    ...labelled("Suspects", suspectRanks.length > 0 ? [name(suspectRanks)] : []),
    ...labelled("Evidence", evidence),
    ...labelled("Chain", chainLines(chain)),
    ...labelled("Try", [advice]),
  ];
}

function chainLines(chain: readonly ChainLink[]): string[] {
  const lines = mergeChain(chain).map(
    ({ waitingRanks, awaitedRanks, what }) =>
      `${nameRanks(waitingRanks)} ${agree(waitingRanks, "waits", "wait")} for ${nameRanks(awaitedRanks)} in ${what}`,
  );
  const hidden = lines.length - MAX_CHAIN_LINES;
  return hidden > 1 ? [...lines.slice(0, MAX_CHAIN_LINES), `and ${hidden} more links`] : lines;
}

function labelled(label: string, texts: readonly string[]): string[] {
  return texts.map((text, index) => `  ${(index === 0 ? label : "").padEnd(10)}${line(text)}`);
}

function line(text: string): string {
  return shorten(inert(text), MAX_LINE_LENGTH);
}
