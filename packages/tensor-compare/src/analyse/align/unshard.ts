// Makes one tensor of the files of many ranks, by undoing one parallel axis after another. With the dims
// `t[cp] h[tp]`, four ranks hold the quarters of a tensor:
//
//   cp 0, tp 0: A      cp 0, tp 1: B          along cp:  tp 0 has A     tp 1 has B          along tp:  A B
//   cp 1, tp 0: C      cp 1, tp 1: D                              C              D                     C D
//
// At each axis, the files that agree on all later axes form a group, and each group becomes one piece: its members
// side by side, their sum for `partial`, or the first of them for `replicated`, with the others kept for checking.
// Zigzag order is undone last. No value is read, since the result is a view.
import type { Warning } from "@diag/calls";
import { DiagError } from "@diag/calls";
import { groupBy } from "@diag/stats";
import { DTYPE_INFO, type DType } from "@diag/tensor-files";
import { CONTEXT_AXES, type DimNames, type DimsSpec, dimLabel } from "../../model/dims.ts";
import { viewOf } from "../../model/tensor-view.ts";
import type { Operation, StepTrace } from "../../model/trace.ts";
import { concat, formatShape, leafOf, replaceLeaves, sizeOf, sum, type View } from "../../model/view.ts";
import { concatStriped, planMesh } from "./join-mesh.ts";
import { dataParallelAxis, type TensorFile } from "./load-side.ts";
import { type AxisStep, placeOn, planAxes, rankOn, ranksOn, requireAllRanks } from "./parallel-plan.ts";
import { concatPacked, lengthsPerRank, undoZigzag } from "./zigzag.ts";

export interface UnshardContext {
  /** Whether an axis is compared rank by rank. */
  isKey(axis: string): boolean;
  /** The lengths of the packed sequences in a step, where they are known. */
  sequenceLengths(step: number): readonly number[] | undefined;
}

/** A copy that must equal the one that is compared. */
interface Replica {
  readonly axis: string;
  readonly group: number;
  readonly member: number;
  readonly axisRank: number;
  readonly rank: number;
  readonly kept: View;
  readonly copy: View;
}

export interface ShardedAxis {
  readonly axis: string;
  readonly size: number;
  readonly partial: boolean;
}

/** One side of a bundle as one tensor per step. */
export interface Unsharded {
  readonly files: readonly TensorFile[];
  readonly dtype: DType;
  readonly names: DimNames | undefined;
  readonly steps: readonly { readonly step: number; readonly view: View }[];
  readonly replicas: readonly Replica[];
  readonly shardedAxes: readonly ShardedAxis[];
  readonly plans: StepTrace[];
  readonly warnings: readonly Warning[];
}

interface Piece {
  readonly view: View;
  readonly file: TensorFile;
}

/** Throws `ranks_not_joined` if nothing says how a step's files make one tensor. */
export function unshard(files: readonly TensorFile[], spec: DimsSpec | undefined, context: UnshardContext): Unsharded {
  const dtype = files[0]?.value.dtype ?? "float32";
  const names = spec && [
    ...spec.dims.map((dim) => dim.names),
    ...(DTYPE_INFO[dtype].kind === "complex" ? [["complex_part"]] : []),
  ];
  const replicas: Replica[] = [];
  const plans: StepTrace[] = [];
  const shardedAxes = new Map<string, ShardedAxis>();
  const byStep = [...groupBy(files.entries(), ([, file]) => file.entry.step)].sort(([a], [b]) => a - b);
  const steps: { step: number; view: View }[] = [];
  for (const [step, numbered] of byStep) {
    let pieces = numbered.map(([, file]) => pieceOf(file, spec));
    const own = pieces.map(({ file }) => file);
    const metas = own.map(({ meta }) => meta);
    const axes = planMesh(own, context.isKey) ?? (spec ? planAxes(spec, metas, context.isKey) : []);
    requireDistinct(pieces, axes, spec);
    const operations: Operation[] = [];
    const record = (plan: Operation["plan"], next: Piece[]): void => {
      operations.push({ plan, snapshot: { input_shapes: shapesOf(pieces), output_shapes: shapesOf(next) } });
      pieces = next;
    };
    for (const [index, axisStep] of axes.entries()) {
      const dimName = axisStep.op === "join" ? dimLabel(names?.[axisStep.dim] ?? []) : "";
      const lengths =
        dimName === "t" && CONTEXT_AXES.includes(axisStep.axis) ? context.sequenceLengths(step) : undefined;
      record(...removeAxis(pieces, axisStep, axes.slice(index + 1), { dimName, lengths, replicas }));
      if (axisStep.op === "pick") continue;
      const { axis, size, modifier } = axisStep;
      shardedAxes.set(axis, {
        axis,
        size,
        partial: modifier.reduction === "partial",
      });
    }
    for (const axisStep of axes) {
      if (axisStep.op !== "join" || axisStep.modifier.ordering !== "zigzag") continue;
      record(
        ...reorder(pieces, axisStep.dim, dimLabel(names?.[axisStep.dim] ?? []), axisStep.size, () =>
          context.sequenceLengths(step),
        ),
      );
    }
    plans.push({ step, input_object_indices: numbered.map(([index]) => index), sub_plans: operations });
    for (const { view } of pieces) steps.push({ step, view });
  }
  const warnings = absentRanks(files, spec, context);
  return {
    files,
    dtype,
    names,
    steps,
    replicas,
    shardedAxes: [...shardedAxes.values()],
    plans,
    warnings,
  };
}

function pieceOf(file: TensorFile, spec: DimsSpec | undefined): Piece {
  const { shape } = file.value;
  if (spec && spec.dims.length !== shape.length) {
    throw new DiagError(
      "invalid_dims",
      `the dims name ${spec.dims.length} dims, but the tensor's shape is ${formatShape(shape)}`,
    );
  }
  const view = viewOf(file.value, { rank: file.entry.rank, step: file.entry.step, axes: file.meta.axes });
  const { weight } = file.meta;
  return { file, view: weight ? replaceLeaves(view, ({ tensor, origin }) => leafOf(tensor, origin, weight)) : view };
}

function shapesOf(pieces: readonly Piece[]): number[][] {
  return pieces.map(({ view }) => [...view.shape]);
}

function requireDistinct(pieces: readonly Piece[], axes: readonly AxisStep[], spec: DimsSpec | undefined): void {
  if (pieces.length === 1) return;
  const declared = axes.map(({ axis }) => axis);
  const alike = [...groupBy(pieces, ({ file }) => placeOn(declared, file.meta)).values()].find(
    (group) => group.length > 1,
  );
  if (!alike) return;
  const metas = alike.map(({ file }) => file.meta);
  const axis = [...alike[0].file.meta.axes.keys()].find((name) => ranksOn(name, metas).size > 1);
  const cause = !spec
    ? "no dims say how to join them"
    : axis
      ? `the dims don't mention ${axis}`
      : "their parallel info does not tell them apart";
  throw new DiagError("ranks_not_joined", `${pieces.length} files hold it, and ${cause}`);
}

function removeAxis(
  pieces: readonly Piece[],
  step: AxisStep,
  later: readonly AxisStep[],
  { dimName, lengths, replicas }: { dimName: string; lengths: readonly number[] | undefined; replicas: Replica[] },
): [Operation["plan"], Piece[]] {
  const { axis } = step;
  const laterAxes = later.map((other) => other.axis);
  const groups = [...groupBy(pieces, ({ file }) => placeOn(laterAxes, file.meta)).values()];
  const partial = step.op === "join" && step.modifier.reduction === "partial";
  const shares = lengths && !partial ? lengthsPerRank(lengths, step.size) : undefined;
  const joined = groups.map((group, groupIndex): Piece => {
    const [first, ...rest] = group.sort((a, b) => rankOn(axis, a.file.meta) - rankOn(axis, b.file.meta));
    if (step.op === "pick") {
      for (const [index, { view, file }] of rest.entries()) {
        const place = {
          group: groupIndex,
          member: index + 1,
          axisRank: rankOn(axis, file.meta),
          rank: file.entry.rank,
        };
        replicas.push({ axis, ...place, kept: first.view, copy: view });
      }
      return first;
    }
    requireAllRanks(
      step,
      group.map(({ file }) => file.meta),
    );
    const parts: [View, ...View[]] = [first.view, ...rest.map(({ view }) => view)];
    return { file: first.file, view: joinParts(parts, step, shares) };
  });
  const joinParams = shares
    ? { op: "cp_thd_concat", dim_name: dimName, seq_lens_per_rank: shares }
    : { op: "concat", dim_name: dimName };
  const params = step.op === "pick" ? { op: "pick" } : partial ? { op: "reduce_sum" } : joinParams;
  return [
    { type: "unsharder", axis, params, groups: groups.map((group) => group.map((piece) => pieces.indexOf(piece))) },
    joined,
  ];
}

function joinParts(
  parts: readonly [View, ...View[]],
  { dim, modifier, stripes = 1, mean }: AxisStep & { op: "join" },
  shares: readonly number[] | undefined,
): View {
  if (mean)
    return replaceLeaves(sum(parts), ({ tensor, origin, weight }) => leafOf(tensor, origin, weight / parts.length));
  if (modifier.reduction === "partial") return sum(parts);
  if (stripes > 1) return concatStriped(dim, parts, stripes);
  return shares ? concatPacked(dim, parts, shares) : concat(dim, parts);
}

function reorder(
  pieces: readonly Piece[],
  dim: number,
  dimName: string,
  ranks: number,
  sequenceLengths: () => readonly number[] | undefined,
): [Operation["plan"], Piece[]] {
  if (dimName !== "s" && dimName !== "t")
    throw new DiagError("invalid_dims", `zigzag is for the dims s and t, not ${dimName}`);
  const lengths = dimName === "t" ? sequenceLengths() : undefined;
  if (dimName === "t" && !lengths) {
    throw new DiagError(
      "token_layout",
      "zigzag on t needs the sequence lengths: dump cu_seqlens_q or seq_lens, and use a token aligner",
    );
  }
  const common = { dim_name: dimName, cp_size: ranks };
  const params = lengths
    ? { op: "zigzag_to_natural_thd", ...common, seq_lens: [...lengths] }
    : { op: "zigzag_to_natural", ...common };
  const natural = pieces.map(({ file, view }) => ({
    file,
    view: undoZigzag(view, dim, ranks, lengths ?? [sizeOf(view, dim)]),
  }));
  return [{ type: "reorderer", params }, natural];
}

/** Ranks that should have dumped this tensor, but whose absence does not stop its comparison. */
function absentRanks(files: readonly TensorFile[], spec: DimsSpec | undefined, context: UnshardContext): Warning[] {
  const metas = files.map(({ meta }) => meta);
  if (metas[0]?.axes.size === 0) return [];
  // The busy rank of attention DP is only a part of the tp group.
  if (spec?.dpAlias && metas[0]?.axes.has(dataParallelAxis(spec))) return [];
  return (files[0]?.value.shard?.axes.map(({ name }) => name) ?? ["tp", "cp"]).flatMap((axis) => {
    const size = metas[0]?.axes.get(axis)?.size ?? 1;
    if (size === 1 || context.isKey(axis) || ranksOn(axis, metas).size === size) return [];
    return [
      { code: "ranks_missing", message: `only ${ranksOn(axis, metas).size} of its ${size} ${axis} ranks dumped it` },
    ];
  });
}
