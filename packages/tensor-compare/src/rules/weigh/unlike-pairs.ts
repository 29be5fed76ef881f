// In a port, two tensors of one name or place may be different things. If the module around them agrees, they were.
import { at } from "@diag/stats";
import { modulePathOf, templateOf } from "../../model/names.ts";
import type { TensorResult } from "../../model/tensor-result.ts";

// The module around them agrees if its error is within this many times the rounding so far, and that far below theirs.
const [GROWTH, CONTRAST] = [5, 20];
// Float32 sums in another order stay below it.
const LEAST_NOISE = 1e-11;

export function isPort(tensors: readonly TensorResult[]): boolean {
  return tensors.some(({ pairing, fits }) => (pairing && pairing.by !== "wrapper") || fits?.includes("flat_tokens"));
}

/** Takes back the failures that say only that two tensors should not have been compared. */
export function withoutUnlikePairs(tensors: readonly TensorResult[]): TensorResult[] {
  if (!isPort(tensors)) return [...tensors];
  const healed = new Set<string>();
  let noise = LEAST_NOISE;
  const first = tensors.findIndex((tensor, index) => {
    const error = Number(tensor.relDiff ?? 1);
    const isNoise =
      tensor.status === "passed" || (tensor.reason === "threshold" && !tensor.failingTokens && error <= GROWTH * noise);
    if (isNoise && tensor.relDiff !== null) noise = Math.max(noise, error);
    if (isNoise || tensor.status !== "failed" || healed.has(templateOf(tensor.name))) return false;
    if (isOtherArgument(tensor)) return false;
    const isGuess = tensor.pairing?.by === "order";
    const witness = witnessOf(tensors, index);
    const after = Math.min(
      ...[witness, endOfNextLayer(tensors, index)].map((later) =>
        later && !later.failingTokens ? Number(later.relDiff) : Infinity,
      ),
    );
    const isHealed = after <= GROWTH * noise && CONTRAST * after < error;
    const mayBeUnlike =
      tensor.pairing?.by !== "map" && (tensor.reason === "threshold" || tensor.reason === "shape_mismatch");
    if (mayBeUnlike && isHealed) healed.add(templateOf(tensor.name));
    return !(mayBeUnlike && isHealed) && !(isGuess && !witness);
  });
  return tensors.map((tensor, index) => {
    if (tensor.status !== "failed") return tensor;
    if (isOtherArgument(tensor))
      return {
        ...tensor,
        status: "skipped",
        reason: "not_alike",
        message: "the two modules take different things here",
      };
    if (healed.has(templateOf(tensor.name)) && (first < 0 || index < first || tensor.reason === "shape_mismatch")) {
      const message = "the runs hold different things here, but agree again right after";
      return { ...tensor, status: "skipped", reason: "not_alike", message };
    }
    if (tensor.pairing?.by !== "order" || first >= 0) return tensor;
    const message = "only order and shape pair it, and its values differ; confirm the pair in a map";
    return { ...tensor, status: "skipped", reason: "unsure_pair", message };
  });
}

/** One module may take its positions where the other takes its state. If that is wrong, their outputs will differ. */
function isOtherArgument({ name, reason, pairing }: TensorResult): boolean {
  return reason === "shape_mismatch" && pairing?.by !== "map" && /\.input\.\d+$/.test(name);
}

/** What lies between layers goes into the next one, which shows whether it was right, whatever happens later. */
function endOfNextLayer(tensors: readonly TensorResult[], index: number): TensorResult | undefined {
  const own = at(tensors, index);
  const layerOf = ({ name }: TensorResult): string | undefined => /^(?!grad__).*?\.\d+\.(?=.*put\b)/.exec(name)?.[0];
  const isBetween = layerOf(own) === undefined || own.name.startsWith(`${layerOf(own)}output`);
  // Of one name and shape, it is more likely a fault that this layer doesn't feel.
  const isInDoubt = own.reason === "shape_mismatch" || /values|pattern|order/.test(own.pairing?.by ?? "");
  if (!isBetween || !isInDoubt || modulePathOf(own.name) === undefined) return undefined;
  const later = tensors
    .slice(index + 1)
    .filter(({ relDiff, tags }) => typeof relDiff === "number" && tags.step === own.tags.step);
  const next = later.map(layerOf).find((layer) => layer !== undefined && layer !== layerOf(own));
  const inside = later.filter(
    (tensor) => next && layerOf(tensor) === next && templateOf(tensor.name) !== templateOf(own.name),
  );
  return inside.length > 1 ? inside.at(-1) : undefined;
}

/** The output of the nearest module around it, or failing that, the next tensor outside its parent. */
function witnessOf(tensors: readonly TensorResult[], index: number): TensorResult | undefined {
  const own = tensors[index];
  const { path, isInput } = (own && modulePathOf(own.name)) ?? {};
  const later = tensors
    .slice(index + 1)
    .filter(
      ({ relDiff, tags, pairing, status }) =>
        typeof relDiff === "number" &&
        tags.step === own?.tags.step &&
        (pairing?.by !== "order" || status === "passed" || own?.pairing?.by === "order"),
    );
  if (!path) return own?.pairing?.by === "order" ? later[0] : undefined;
  const parent = path.slice(0, path.lastIndexOf(".") + 1);
  const isAround = ({ name }: TensorResult): boolean => {
    const other = modulePathOf(name);
    return (
      other !== undefined &&
      !other.isInput &&
      (other.path === "" || `${path}${isInput ? "." : ""}`.startsWith(`${other.path}.`))
    );
  };
  return later.find(isAround) ?? later.find(({ name }) => !name.startsWith(parent) || parent === "");
}
