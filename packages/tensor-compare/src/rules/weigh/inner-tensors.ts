// A port has other modules than its reference, so each run has tensors that the other lacks. What a module is given,
// and what it computes on the way, has been checked by its output.
import { groupBy } from "@diag/stats";
import { modulePathOf } from "../../model/names.ts";
import { SIDES, type SideName } from "../../model/pair.ts";
import type { TensorResult } from "../../model/tensor-result.ts";
import { isPort } from "./unlike-pairs.ts";

/** Marks the uncompared tensors of a port that lie inside a module whose outputs agree. */
export function withInnerTensorsCovered(tensors: readonly TensorResult[]): readonly TensorResult[] {
  // Two runs of one model should have the same tensors, but for the attention weights that only some kernels return.
  const mayLack = isPort(tensors) ? /put/ : /(attn|attention|self)\.output\.1$/i;
  if (!tensors.some(({ status }) => status === "skipped")) return tensors;
  const callOf = (side: SideName, path: string, { tags }: TensorResult): string =>
    `${side} ${path} ${tags.step} ${tags.layer_id}`;
  const outputs = groupBy(
    tensors.flatMap((tensor) =>
      SIDES.flatMap((side) => {
        const module = modulePathOf(nameOn(side, tensor));
        const isOutput = module && !module.isInput && tensor.status !== "skipped";
        return isOutput ? { call: callOf(side, module.path, tensor), tensor } : [];
      }),
    ),
    ({ call }) => call,
  );
  // A gradient flows on to the first layers, and the last one of a step has been through all the others.
  const gradients = tensors.filter(({ name, status }) => /^grad__(?!param__)/.test(name) && status !== "skipped");
  const lastGradients = new Map(gradients.map((tensor) => [tensor.tags.step, tensor]));
  const places = new Map(tensors.map((tensor, index) => [tensor, index]));
  return tensors.map((tensor, index) => {
    const side = tensor.reason === "only_in_target" ? "target" : "baseline";
    const isOpen =
      /^only_in_|^not_alike$/.test(tensor.reason ?? "") && tensor.tiedTo === undefined && mayLack.test(tensor.name);
    const module = isOpen ? modulePathOf(nameOn(side, tensor)) : undefined;
    if (!module) return tensor;
    if (tensor.name.startsWith("grad__")) {
      const last = lastGradients.get(tensor.tags.step);
      return last?.status === "passed" && Number(places.get(last)) > index
        ? { ...tensor, coveredBy: last.name }
        : tensor;
    }
    const parts = module.path === "" ? [] : module.path.split(".");
    for (let length = parts.length - Number(!module.isInput); length >= 0; length--) {
      const around = outputs.get(callOf(side, parts.slice(0, length).join("."), tensor));
      const isAgreed = around?.every((output) => output.tensor.status === "passed" && output.tensor.numel);
      if (around && isAgreed) return { ...tensor, coveredBy: around[0].tensor.name };
    }
    return tensor;
  });
}

function nameOn(side: SideName, { name, pairing }: TensorResult): string {
  return [pairing?.[side] ?? name].flat()[0] ?? name;
}
