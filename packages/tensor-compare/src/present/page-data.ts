import { shorten } from "@diag/terminal";
import type { Comparison } from "../model/comparison.ts";
import { formatNumber } from "../model/format-number.ts";
import { SIDES } from "../model/pair.ts";
import { labeller, type TensorResult } from "../model/tensor-result.ts";
import { formatShape } from "../model/view.ts";
import type { PageData, PageRow } from "./page-row.ts";

// With its figures, a page then stays under 25 MB.
const MAX_ROWS = 20_000;
const MAX_MAP_CHARACTERS = 8e6;
const MAX_TEXT_LENGTH = 300;
// The tensors just before the first divergence show what went into it.
const NEIGHBOURS = 20;

/** What the page holds. Where not all fits, the first divergence and its neighbours come first, then the other faults. */
export function pageData({ tensors, firstDivergent }: Comparison): PageData {
  const label = labeller(tensors);
  const urgency = ([index, { status }]: [number, TensorResult]): number =>
    2 * Number(Math.abs(index - (firstDivergent?.index ?? -Infinity)) <= NEIGHBOURS) + Number(status !== "passed");
  const kept = [...tensors.entries()].sort((a, b) => urgency(b) - urgency(a)).slice(0, MAX_ROWS);
  let [room, withoutMaps] = [MAX_MAP_CHARACTERS, 0];
  const rows = kept.map(([index, tensor]): PageRow => {
    const { maps } = tensor.pictures ?? {};
    room -= maps && room >= 0 ? JSON.stringify(maps).length : 0;
    if (maps && room < 0) withoutMaps++;
    const remarks = [tensor.divergence, (tensor.reason !== "threshold" || tensor.failingTokens) && tensor.message];
    return {
      index,
      label: shorten(label(tensor), MAX_TEXT_LENGTH),
      status: tensor.status,
      numbers: [tensor.relDiff, tensor.maxAbsDiff, tensor.meanAbsDiff].map((value) => formatNumber(value ?? "")),
      remark: shorten(remarks.filter(Boolean).join(": "), MAX_TEXT_LENGTH),
      sides: SIDES.map((side) => describeSide(tensor[side])),
      maps: room < 0 ? undefined : maps,
    };
  });
  const leftOut = { tensors: tensors.length - rows.length, maps: withoutMaps };
  return { rows: rows.sort((a, b) => a.index - b.index), first: firstDivergent?.index, leftOut };
}

function describeSide(side: TensorResult["baseline"]): string {
  if (!side?.shape) return shorten(side?.value ?? "", MAX_TEXT_LENGTH);
  const { mean, std, min, max } = side.statistics ?? {};
  const figures = Object.entries({ mean, std, min, max }).flatMap(([name, value]) =>
    value === undefined ? [] : `${name} ${formatNumber(value)}`,
  );
  return [`${side.dtype} ${formatShape(side.shape)} ${side.dims ?? ""}`.trim(), ...figures].join(", ");
}
