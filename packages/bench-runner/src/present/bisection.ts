import { fromJsonNumber } from "@diag/calls";
import { count, inert, listSome, palette, shorten, type TextOptions } from "@diag/terminal";
import type { BenchBisection } from "../model/bisection.ts";
import type { Tone } from "./answer.ts";
import { formatChange } from "./quantities.ts";

const SHOWN_SKIPS = 5;
// A step that is less than this share of the whole leaves enough for another commit.
const MOST = 0.7;

type Commit = BenchBisection["good"];

/**
 * A bisection for the terminal.
 *
 * @example
 * console.log(formatBisection(await bisectCommits({ good: "v1.0", bad: "main", command: "./app" })));
 */
export function formatBisection(bisection: BenchBisection, options: TextOptions = {}): string {
  const { good, bad, overall, step, suspects, skipped, warnings, metric } = bisection;
  const paint = palette(options);
  const [text, tone] = answerOf(bisection);
  const last = suspects.at(-1);
  return [
    paint[tone](inert(text)),
    "",
    inert(`${metric} from ${short(good)} to ${short(bad)}: ${describe(overall)}`),
    ...(step && last
      ? [`${short(last)} against ${suspects.length > 1 ? "the last good commit" : "its parent"}: ${describe(step)}`]
      : []),
    ...skipped
      .slice(0, SHOWN_SKIPS)
      .map((commit) => inert(`Passed over ${short(commit)}: ${shorten(commit.reason, 300)}`)),
    ...(skipped.length > SHOWN_SKIPS ? [`… and ${skipped.length - SHOWN_SKIPS} more`] : []),
    ...warnings.map(({ message }) => `${paint.doubt("Warning:")} ${inert(message)}`),
  ].join("\n");
}

function answerOf({ status, good, bad, culprit, suspects, overall, step }: BenchBisection): [string, Tone] {
  if (culprit && step) {
    const isPart = Math.log(step.ratio) / Math.log(overall.ratio) < MOST;
    const rest = isPart ? " That may be only part of the slowdown: search before and after it too." : "";
    return [
      `${short(culprit)} "${shorten(culprit.subject, 72)}" made it slower: ${formatChange(step.ratio)}.${rest}`,
      "bad",
    ];
  }
  if (status === "among_skipped")
    return [`One of ${listSome(suspects.map(short))} made it slower. All but the last fail to build or run.`, "bad"];
  if (status === "gradual")
    return [`It got slower gradually: no commit that was found makes half of ${formatChange(overall.ratio)}.`, "bad"];
  if (status === "no_slowdown")
    return [`${short(bad)} is not slower than ${short(good)} by more than the margin.`, "good"];
  const question = step
    ? "It is slower, but no telling at which commit"
    : `No telling whether ${short(bad)} is slower than ${short(good)}`;
  return [`${question}. More rounds may settle it (--max-runs).`, "doubt"];
}

function describe({ ratio, interval: [low, high], rounds }: BenchBisection["overall"]): string {
  return `${formatChange(ratio)} (${formatChange(low, ratio)} to ${formatChange(fromJsonNumber(high), ratio)}, ${count(rounds, "round")})`;
}

function short({ id }: Commit): string {
  return id.slice(0, 8);
}
