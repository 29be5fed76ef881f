import { count, listSome } from "@diag/terminal";
import type { BenchHistory, HistoryTrack } from "../model/history.ts";
import type { Tone } from "./answer.ts";
import { formatChange } from "./quantities.ts";

type Change = HistoryTrack["changes"][number];

const DOUBTS = {
  latest_failed: "Failed in the newest run",
  order_unknown: "Changed among commits of unknown order",
  maybe_spike: "Off in the newest result, which may be one more spike",
  too_few_results: "Too few results to tell",
} as const;

export function answerOf({ tracks, leftOut = [] }: BenchHistory): { text: string; tone: Tone } {
  const decided = tracks.filter(
    ({ undecided, changes }) => !undecided || undecided === "maybe_spike" || changes.length > 0,
  );
  const doubts = Object.entries(DOUBTS).flatMap(([reason, words]) => {
    const names = new Set(tracks.filter(({ undecided }) => undecided === reason).map(({ name }) => `"${name}"`));
    return names.size > 0 ? `${words}: ${listSome([...names])}.` : [];
  });
  const oddFirst = tracks.filter(({ points }) => points[0]?.spike).map(({ name }) => `"${name}"`);
  if (oddFirst.length > 0)
    doubts.push(`Off in the oldest result, which may be a spike or a level: ${listSome(oddFirst)}.`);
  if (leftOut.length > 0) doubts.push(`Left out: ${listSome(leftOut, 3)}.`);
  const { text, tone } =
    decided.length === 0 && tracks.some(({ points }) => points.length > 1)
      ? { text: "No telling whether anything changed.", tone: "doubt" as const }
      : changesIn(decided);
  const hasFailed = tracks.some(({ undecided }) => undecided === "latest_failed");
  return {
    text: [text, ...doubts].join(" "),
    tone: hasFailed || tone === "bad" ? "bad" : doubts.length > 0 ? "doubt" : tone,
  };
}

function changesIn(tracks: readonly HistoryTrack[]): { text: string; tone: Tone } {
  const longest = tracks.reduce((most, { points }) => Math.max(most, points.length), 0);
  if (longest < 2) return { text: "No benchmark has more than one result yet, so there is no history.", tone: "doubt" };
  const total = tracks.flatMap(({ changes }) => changes).length;
  const scope = `in ${count(tracks.length, "benchmark")} over ${count(longest, "result")}`;
  // As for the gate, what counts is each benchmark's latest change. A slowdown is the news, even beside a larger gain.
  const [largest] = tracks
    .flatMap((track) => track.changes.slice(-1).map((change) => ({ track, ...change })))
    .sort(
      (a, b) => Number(b.verdict === "slower") - Number(a.verdict === "slower") || sizeOf(b.ratio) - sizeOf(a.ratio),
    );
  if (!largest) return noChangeIn(tracks, scope);
  const { name, points, changes } = largest.track;
  const describe = ({ verdict, label, ratio }: Change): string => `got ${verdict} at ${label} (${formatChange(ratio)})`;
  const earlier = changes.findLast(({ verdict }) => verdict === "slower");
  const repaired = earlier && largest.verdict === "faster" ? `, after it ${describe(earlier)}` : "";
  const among = total === 1 ? `, the only change found ${scope}.` : `. There are ${total} changes ${scope}.`;
  const hidden = hiddenByNoise(tracks);
  return {
    text:
      `"${name}" ${describe(largest)}${repaired}${among}` +
      (largest.index === points.length - 1 ? " One result shows it so far." : "") +
      (total > 1 ? distanceFromBest(tracks) : "") +
      (hidden ? ` Noise could hide ${hidden}.` : ""),
    tone: largest.verdict === "slower" ? "bad" : hidden || repaired ? "doubt" : "good",
  };
}

function noChangeIn(tracks: readonly HistoryTrack[], scope: string): { text: string; tone: Tone } {
  const spikes = tracks.flatMap(({ points }) => points.filter(({ spike }) => spike)).length;
  const found =
    spikes > 0 ? `No lasting change ${scope}, only ${count(spikes, "spike")}` : `No change stands out ${scope}`;
  const hidden = hiddenByNoise(tracks);
  return hidden
    ? { text: `${found}, but noise could hide ${hidden}.`, tone: "doubt" }
    : { text: `${found}.`, tone: "good" };
}

function hiddenByNoise(tracks: readonly HistoryTrack[]): string | undefined {
  const [noisiest] = tracks.toSorted((a, b) => (b.detectablePercent ?? 0) - (a.detectablePercent ?? 0));
  if (!noisiest?.detectablePercent) return undefined;
  const size = formatChange(1 + noisiest.detectablePercent / 100);
  return `a step of ${size}${tracks.length > 1 ? ` in "${noisiest.name}"` : ""}, and more among the newest results`;
}

function distanceFromBest(tracks: readonly HistoryTrack[]): string {
  const [furthest] = tracks.toSorted((a, b) => sizeOf(b.latestOverBest) - sizeOf(a.latestOverBest));
  if (!furthest?.latestOverBest || furthest.latestOverBest === 1) return "";
  return ` "${furthest.name}" is now ${formatChange(furthest.latestOverBest)} from its best level.`;
}

export function sizeOf(ratio = 1): number {
  return Math.abs(Math.log(ratio));
}

export function changedFirst(tracks: readonly HistoryTrack[]): HistoryTrack[] {
  return tracks.toSorted((a, b) => Math.sign(b.changes.length) - Math.sign(a.changes.length));
}
