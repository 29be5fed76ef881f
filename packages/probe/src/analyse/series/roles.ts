// What is normal for a number depends on what it is, and its name is all that says so.
import type { Column } from "../../model/save.ts";

export type Role =
  | "loss" // the one that training lowers
  | "side_loss" // a part of it, or a held-out one: either may rise in a sound run
  | "contested_loss" // of a GAN or of reinforcement learning, whose target moves
  | "score"
  | "gradient"
  | "weight"
  | "update"
  | "activation"
  | "rate"
  | "epoch"
  | "setting" // hyperparameters, counters, timings and the like, which say nothing of the model
  | "other";

const anyOf = (words: string): RegExp => new RegExp(` (${words}) `);

const RATE = anyOf("lr|lrs|learning rate");
const SETTING = anyOf(
  "scale|scaler|coef|coeff|coefficient|decay|momentum|lambda|temperature|epsilon|best|time|timing|seconds|sec|ms|" +
    "memory|mem|throughput|mfu|tflops|count|num|seen|frac|fraction|skipped|overflow|accum|clip|loss weight",
);
const LOSS = anyOf(
  "loss|losses|nll|ppl|perplexity|mse|rmse|mae|err|error|xent|ce|cross entropy|bpb|bpc|wer|cer|fid|cost",
);
const CONTESTED = anyOf(
  "d|g|disc|discriminator|gen|generator|gan|adv|adversarial|critic|actor|policy|pg|value|vf|q|qf|td|kl|kld",
);
const PLAIN_LOSS =
  /^( (train|training|loss|total|lm|main|avg|mean|step|batch|iter|epoch|metrics|ce|nll|mse|cross|entropy|ppl|perplexity))+ $/;
const SCORE = anyOf("acc|accuracy|iou|miou|dice|psnr|ssim|auc|auroc|bleu");
const MAGNITUDES: readonly [Role, RegExp][] = [
  ["gradient", anyOf("grads?|gradients?|gnorm|gradnorm")],
  ["update", / updates? (.* )?(norm|rms|ratio) /],
  ["weight", / (weights?|params?|parameters?) (.* )?(norms?|rms) /],
  ["activation", anyOf("act|acts|activations?|logits?|hidden")],
];

/** "Train/gradNorm2" becomes " train grad norm ". */
export function wordsOf(name: string): string {
  const spaced = name.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase();
  return ` ${spaced.replace(/[^a-z]+/g, " ").trim()} `;
}

export function roleOf({ key, name, source }: Column, isHeldOut: boolean): Role {
  if (source !== "number" && source !== "peak") return "setting";
  // A layer may be called anything, such as "time_embed", so what stands before it decides.
  const start = wordsOf(key.split("/")[0] ?? key);
  const words = / norms? $/.test(start) && magnitudeIn(start) ? start : wordsOf(source === "peak" ? key : name);
  if (RATE.test(words)) return "rate";
  if (SETTING.test(words)) return "setting";
  if (source === "peak") return magnitudeIn(words) ?? "activation";
  if (LOSS.test(words)) {
    if (CONTESTED.test(words)) return "contested_loss";
    return PLAIN_LOSS.test(words) && !isHeldOut ? "loss" : "side_loss";
  }
  if (SCORE.test(words)) return "score";
  return magnitudeIn(words) ?? (words.endsWith(" epoch ") ? "epoch" : "other");
}

function magnitudeIn(words: string): Role | undefined {
  return MAGNITUDES.find(([, pattern]) => pattern.test(words))?.[0];
}

/** Not a counter of gradient steps, nor one figure of a histogram. */
export function isGradientNorm({ role, column }: { role: Role; column: Column }): boolean {
  return role === "gradient" && / (norms?|gnorm|gradnorm|rms) /.test(wordsOf(column.name));
}

/** In reinforcement learning, every loss follows the size of the rewards. */
export function isReward(key: string): boolean {
  return / (rewards?|rew|returns?|episode|episodic) /.test(wordsOf(key));
}
