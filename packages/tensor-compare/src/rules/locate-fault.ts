// What the tensors around the first divergence add to its diagnosis.
import type { Diagnosis } from "../model/diagnosis.ts";
import { formatNumber } from "../model/format-number.ts";
import { isRouter, modulePathOf } from "../model/names.ts";
import type { TensorResult } from "../model/tensor-result.ts";

/** The innermost module whose inputs were all dumped and agree, and inside which the tensor was computed. */
export function faultyModule(tensors: readonly TensorResult[], index: number): string | undefined {
  const first = tensors[index];
  const own = first && !first.name.startsWith("grad__") ? modulePathOf(first.name) : undefined;
  if (!own) return undefined;
  const parts = own.path.split(".");
  const earlier = tensors.slice(0, index).filter(({ tags }) => tags.step === first?.tags.step);
  for (let length = parts.length - Number(own.isInput); length > 0; length--) {
    const path = parts.slice(0, length).join(".");
    const inputs = earlier.filter(({ name }) => modulePathOf(name)?.isInput && modulePathOf(name)?.path === path);
    if (inputs.length > 0 && inputs.every(({ status }) => status === "passed")) return path;
  }
  return undefined;
}

/** Any two single numbers differ by a factor. It is the fault if the next tensor to fail differs by the same. */
export function scaleOfScalar(tensors: readonly TensorResult[], index: number): Diagnosis | undefined {
  const first = tensors[index];
  const next = tensors.slice(index + 1).find(({ status, numel = 0 }) => status === "failed" && numel > 2);
  const factor = Number(first?.target?.statistics?.mean) / Number(first?.baseline?.statistics?.mean);
  if (first?.numel !== 1 || !next) return undefined;
  const ratio = Number(next.target?.statistics?.absMean) / Number(next.baseline?.statistics?.absMean);
  const isNear = (a: number, b: number): boolean => Math.abs(a / b - 1) < 0.02;
  if (!isNear(ratio, factor) || !isNear(Number(next.relDiff), (1 - factor) ** 2 / (1 + factor ** 2))) return undefined;
  const description = `the target is the baseline times ${formatNumber(factor)}, as ${next.name} after it is`;
  const hint =
    "Usual causes: a loss that is divided by the micro-batches, ranks or tokens once too often, or once too few.";
  return { kind: "scale", factor, description, hint, errorBefore: first.relDiff, errorAfter: null };
}

/** Log-probabilities at another temperature are no multiple of each other, but they are about their means. */
export function temperatureOf({ distribution, relDiff }: TensorResult): Diagnosis | undefined {
  const { temperature = 1, centredRelDiff = 0 } = distribution && !distribution.isGuess ? distribution : {};
  const explained = (1 - temperature) ** 2 / (1 + temperature ** 2);
  if (Math.abs(temperature - 1) < 0.01 || explained < 0.95 * centredRelDiff) return undefined;
  const description = `the target is the baseline at a temperature of ${formatNumber(temperature)}`;
  const errors = { errorBefore: relDiff, errorAfter: Math.max(0, centredRelDiff - explained) };
  return { kind: "scale", factor: 1 / temperature, description, ...errors };
}

/** Without a router's scores, a flipped near tie cannot be told from a fault in a few tokens. */
export function withRouterHint(found: Diagnosis, tensors: readonly TensorResult[], index: number): Diagnosis {
  const earlier = tensors.slice(0, index);
  const name = tensors[index]?.name ?? "";
  if (found.kind !== "bad_tokens" || found.hint || 4 * found.tokens.length > found.tokenCount) return found;
  const mayHaveExperts =
    /moe|expert|\b(mlp|ffn|feed_forward|layers?\.\d+)(\.output|$)/i.test(name) && !name.startsWith("grad__");
  const isDense =
    tensors.some((tensor) => /(mlp|ffn|feed_forward)\.(up_proj|c_fc|fc1|w1)/.test(tensor.name)) &&
    !/moe|expert/i.test(name);
  // Where the other tokens are bit-identical, there was no rounding to tip a choice.
  if (
    !mayHaveExperts ||
    isDense ||
    found.errorAfter === 0 ||
    earlier.some((tensor) => isRouter(tensor.name) && tensor.numel)
  )
    return found;
  const hint =
    "In a mixture of experts this may be no fault: a near tie that rounding flipped looks the same. Dump the router's scores to tell.";
  return { ...found, hint };
}
