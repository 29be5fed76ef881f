import { distinctAscending } from "@diag/stats";
import { decodeLevels, errorLevel } from "../model/levels.ts";
import type { SideName } from "../model/pair.ts";
import { labeller, type TensorResult } from "../model/tensor-result.ts";
import { errorGrid, type Figure } from "./figures.ts";

/** Tensors down, in execution order, and tokens across. */
export function tokenFigure(tensors: readonly TensorResult[]): Figure {
  const label = labeller(tensors);
  const rows = tensors.flatMap((tensor) =>
    tensor.pictures ? { label: label(tensor), levels: decodeLevels(tensor.pictures.tokens) } : [],
  );
  const [tokenCount, other] = new Set(tensors.flatMap(({ pictures }) => pictures?.tokenCount ?? []));
  return errorGrid(
    rows,
    "token 0",
    tokenCount === undefined || other !== undefined ? "each tensor's last token" : `token ${tokenCount - 1}`,
  );
}

/** Tensors down, and one side's ranks across. A rank that does not hold a tensor shows no error for it. */
export function rankFigure(tensors: readonly TensorResult[], side: SideName): Figure | undefined {
  const label = labeller(tensors);
  const errorsOf = ({ pictures }: TensorResult) => pictures?.ranks.filter((entry) => entry.side === side) ?? [];
  const ranks = distinctAscending(tensors.flatMap((tensor) => errorsOf(tensor).map(({ rank }) => rank)));
  if (ranks.length < 2) return undefined;
  const rows = tensors.flatMap((tensor) => {
    const errors = new Map(errorsOf(tensor).map(({ rank, relDiff }) => [rank, Number(relDiff)]));
    return errors.size > 0
      ? { label: label(tensor), levels: Uint8Array.from(ranks, (rank) => errorLevel(errors.get(rank) ?? 0)) }
      : [];
  });
  return errorGrid(rows, `${side} rank ${ranks[0]}`, `rank ${ranks.at(-1)}`);
}
