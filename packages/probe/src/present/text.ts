import type { Warning } from "@diag/calls";
import {
  count,
  formatBytes,
  formatRanges,
  formatTable,
  inert,
  palette,
  shorten,
  type TextOptions,
} from "@diag/terminal";
import { formatRange } from "../model/format-range.ts";
import type { Added, Finding, FindingKind, Pruning, RunCheck, Transfer } from "../model/results.ts";
import { stepName } from "../model/step-name.ts";
import { relapseText } from "./relapse-text.ts";

const SHOWN = { files: 8, findings: 10, warnings: 6 } as const;
const LINE_WIDTH = 400;
const KEY_WIDTH = 110;

const ADVICE: Readonly<Record<FindingKind, string>> = {
  non_finite: "NaN or Inf: look at the loss scale, the learning rate and the inputs just before that step.",
  divergence:
    "Divergence: roll back to before that step, and look at the learning rate, the clipping and the data there.",
  spike:
    "A spike: look at the batch of that step. If spikes grow or repeat, clip the gradients or lower the learning rate.",
  exploding:
    "Exploding values: start at the layer that moved first, and check its normalisation, the weight decay, the clipping and zero_grad.",
  vanishing: "Vanishing values: look for dead activations, a detached graph, or labels that are all masked.",
  frozen:
    "Frozen: check that the optimizer still steps, holds these very weights, and has a learning rate above 0, and look at requires_grad.",
  out_of_range:
    "Exploded values: look at the learning rate and the last layer. If they are meant, give the key a range.",
  blank: "Flat pictures: outputs may have saturated, or their range may be wrong (--range).",
  collapsed: "Few pictures for a whole batch: the model may ignore its noise or its conditioning.",
  identical_ranks:
    "Identical samples: seed each rank differently. If the key is meant to be the same, use --ignore KEY.",
  rank_drift: "A rank that drifts: check that its gradients are synchronised, and look at its share of the data.",
  silent_rank: "A silent rank: it died or hangs, or, if the job still runs, it is far behind.",
};

/**
 * The result of any of this library's calls, for the terminal.
 *
 * @example
 * console.log(formatResult(await checkRun("runs/fox")));
 */
export function formatResult(result: Added | Transfer | RunCheck | Pruning, options: TextOptions = {}): string {
  const paint = palette(options);
  const [answer = "", ...evidence] = linesOf(result).map((line) => inert(shorten(line, LINE_WIDTH)));
  const isBad = ("findings" in result && result.findings.length > 0) || ("failed" in result && result.failed > 0);
  const isPartial = ("findings" in result && result.status === "undecided") || ("action" in result && !!result.leftOut);
  return [
    paint[isBad ? "bad" : isPartial ? "doubt" : "good"](answer),
    ...evidence,
    ...warningLines(result.warnings, options),
  ].join("\n");
}

function linesOf(result: Added | Transfer | RunCheck | Pruning): string[] {
  if ("findings" in result) return checkLines(result);
  if ("action" in result) return transferLines(result);
  return "deleted" in result ? pruningLines(result) : addedLines(result);
}

function addedLines({ files, layout, range }: Added): string[] {
  const noun = layout === null ? "array" : /\.(mp4|webm)$/.test(files[0] ?? "") ? "clip" : "picture";
  const how = layout !== null && range !== null ? `, read as ${layout} with values in ${formatRange(range)}` : "";
  return [`Added ${count(files.length, noun)}${how}.`, ...firstOf(files, SHOWN.files).map((file) => `  ${file}`)];
}

function transferLines({ action, destination, steps, files, skipped, failed, leftOut }: Transfer): string[] {
  const what = `${count(steps, "step")} with ${count(files, "file")}`;
  const sentences = {
    encode: steps + failed > 0 ? `Encoded ${what}.` : `Nothing in ${destination} awaits encoding.`,
    export: `Exported ${what}. Open ${destination} in a browser.`,
    import: `Imported ${what} into ${destination}.`,
    sync: `Copied ${count(files, "file")} of ${count(steps, "step")} to ${destination}; ${count(skipped, "was", "were")} there already.`,
  };
  const lost = leftOut ? `${count(leftOut, "part")} of the source` : failed > 0 && count(failed, "value");
  return [sentences[action] + (lost ? ` ${lost} had to be left out.` : "")];
}

function checkLines({ summary, findings, steps, ranks }: RunCheck): string[] {
  const scope = `${count(steps, "save")} on ${count(ranks.length, "rank")}`;
  const [first] = findings;
  const answer =
    summary ??
    (first ? `The first bad step is ${stepName(first)}: ${first.message}.` : `Nothing was found in ${scope}.`);
  if (!first) return [answer];
  const sign = first.earliestSign;
  const shown = findings.slice(0, SHOWN.findings);
  const table = formatTable(
    [
      { title: "First step", align: "right" },
      { title: "Saves", align: "right" },
      { title: "Recovered", align: "right" },
      { title: "Kind" },
      { title: "At the first step", maxWidth: 110 },
    ],
    shown.map((finding) => [stepName(finding), stepCount(finding), recovery(finding), finding.kind, finding.message]),
  );
  return [
    answer,
    ...(sign && sign.message !== first.message ? [`Its earliest sign is at step ${sign.step}: ${sign.message}.`] : []),
    "",
    `${count(findings.length, "finding")} in ${scope}:`,
    ...table,
    ...(findings.length > shown.length ? [`… and ${findings.length - shown.length} more`] : []),
    ...shown.flatMap(relapseLines),
    "",
    ...new Set(shown.map(({ kind }) => ADVICE[kind])),
  ];
}

function relapseLines(finding: Finding): string[] {
  const { kind, key } = finding;
  const text = relapseText(finding);
  const subject = key === null ? kind : `${kind} in "${shorten(key, KEY_WIDTH)}"`;
  return text ? [`After step ${stepName(finding)}, ${subject} ${text}.`] : [];
}

function stepCount({ steps, lastStep = 0 }: Finding): string {
  return `${steps.length}${lastStep > Number(steps.at(-1)) ? "+" : ""}`;
}

function recovery({ recovered, recoveredAt, relapses }: Finding): string {
  return recovered === undefined ? "" : recovered ? `${relapses ? "last " : ""}at ${recoveredAt}` : "no";
}

function pruningLines({ steps, deleted }: Pruning): string[] {
  const size = (some: Pruning["steps"]): string =>
    `${count(some.length, "step")} (${formatBytes(some.reduce((total, { bytes }) => total + bytes, 0))})`;
  const going = steps.filter(({ keep }) => !keep);
  const staying = size(steps.filter(({ keep }) => keep));
  if (deleted) return [`Deleted ${size(going)}, and kept ${staying}.`];
  if (going.length === 0) return [`The run has ${staying}, and nothing would go.`];
  const byPhase = [...new Set(going.map(({ phase }) => phase))].map(
    (phase) => `  ${phase}: ${formatRanges(going.filter((one) => one.phase === phase).map(({ step }) => step))}`,
  );
  return [`Of ${size(steps)}, ${size(going)} would go and ${staying} would stay. These would go:`, ...byPhase];
}

function warningLines(warnings: readonly Warning[], options: TextOptions): string[] {
  const messages = firstOf(
    warnings.map(({ message }) => message),
    SHOWN.warnings,
  );
  return messages.map((message) => `${palette(options).doubt("Warning:")} ${inert(shorten(message, LINE_WIDTH))}`);
}

function firstOf(lines: readonly string[], most: number): readonly string[] {
  return lines.length > most ? [...lines.slice(0, most), `… and ${lines.length - most} more`] : lines;
}
