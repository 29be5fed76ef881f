// What was inferred to line the runs up, and what a checkpoint's weights came to.
import { groupBy } from "@diag/stats";
import { count, listSome } from "@diag/terminal";
import type { Comparison } from "../model/comparison.ts";
import type { Fit, Pairing } from "../model/pairing.ts";
import { describeDistribution, labeller } from "../model/tensor-result.ts";

const FIT_WORDS: Readonly<Record<Fit, string>> = {
  steps: "joined several calls into one pass",
  flat_tokens: "read flat tokens as [batch, sequence]",
  mask: "left out the positions that attention_mask pads",
  channels_last: "read NHWC as NCHW",
  vocabulary: "compared the shared part of the vocabulary",
  rotary_rows: "undid the order that llama.cpp's converter gives the rows of q and k",
  conv1d: "read Conv1D's weights as Linear's, transposed",
  ones: "dropped dims of size 1",
};

const PAIRING_WORDS: Readonly<Record<Pairing["by"], string>> = {
  wrapper: "apart from a prefix or wrapper",
  name: "by what their names mean",
  values: "by their values",
  pattern: "as in the other layers",
  order: "by order and shape alone, which is unsure",
  map: "by the map",
};

export function namesIn({ join }: Pairing, names: string | readonly string[]): string {
  return [names].flat().join(join === "sum" ? " + " : " | ");
}

export function inferenceLines({ tensors, setup }: Comparison): string[] {
  const pairings = tensors.flatMap(({ pairing }) => pairing ?? []);
  const paired = [...groupBy(pairings, ({ by }) => by)].map(([by, list]) => {
    const example = `${namesIn(list[0], list[0].baseline)} with ${namesIn(list[0], list[0].target)}`;
    return `Paired ${count(list.length, "tensor")} ${PAIRING_WORDS[by]}, such as ${example}.`;
  });
  const fitted = [
    ...groupBy(
      tensors.flatMap(({ fits = [] }) => fits),
      (fit) => fit,
    ),
  ].map(([fit, list]) => `${FIT_WORDS[fit]} (${count(list.length, "tensor")})`);
  return [
    ...paired,
    ...(paired.length > 0 && !setup.config.map
      ? ["--save-map FILE writes these pairs, to check, edit and give to --map."]
      : []),
    ...(fitted.length > 0 ? [`To line the runs up: ${fitted.join("; ")}.`] : []),
  ];
}

/** Of the last logits, which are the model's answer. */
export function distributionLines({ tensors }: Comparison): string[] {
  const last = tensors.findLast(({ distribution }) => distribution);
  if (!last?.distribution) return [];
  const subject = last.distribution.isGuess ? "If these are logits" : labeller(tensors)(last);
  return [`${subject}: ${describeDistribution(last.distribution)}.`];
}

export function weightLines({ weights, tensors }: Comparison): string[] {
  if (!weights) return [];
  const { identical, close, changed, missing, extra } = weights;
  const unreadable = tensors.flatMap(({ name, reason }) => (reason === "unreadable" ? name : []));
  const named = Object.entries({
    close,
    changed,
    unreadable,
    "missing from the target": missing,
    "extra in the target": extra,
  });
  const groups = named.flatMap(([what, names]) =>
    names.length > 0 ? `${names.length} ${what} (${listSome(names)})` : [],
  );
  return [`Weights: ${[`${identical} bit-identical`, ...groups].join("; ")}.`];
}
