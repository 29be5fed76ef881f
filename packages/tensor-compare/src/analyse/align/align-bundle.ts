import type { Warning } from "@diag/calls";
import { DiagError, isDiagError } from "@diag/calls";
import type { DimNames } from "../../model/dims.ts";
import type { Settings } from "../../model/options/settings.ts";
import { mapPair, otherSide, type Pair, type SideName } from "../../model/pair.ts";
import type { AxisPlan } from "../../model/trace.ts";
import type { View } from "../../model/view.ts";
import { type Fitted, fitShapes, type LineUp } from "../line-up/fit-shapes.ts";
import { alignAxes, unifyWith } from "./align-axes.ts";
import { concatSteps, gatherTokens, singleSteps, type TokenAligned } from "./align-tokens.ts";
import type { Bundle, Matching } from "./bundles.ts";
import { keepBusyRank, specOf, type TensorFile } from "./load-side.ts";
import { matchSequences, type TokenPlan } from "./match-sequences.ts";
import { TokenStreams } from "./token-streams.ts";
import { type UnshardContext, type Unsharded, unshard } from "./unshard.ts";

/** What aligning any bundle of two runs needs. */
export interface AlignContext {
  readonly sides: Pair<UnshardContext>;
  readonly aligner: "concat_steps" | "smart" | undefined;
  /** For `smart`: the plan, or why there is none, which then is every bundle's error. */
  readonly tokenPlan: TokenPlan | DiagError | undefined;
  readonly warnings: readonly Warning[];
  /** Absent where nothing is to be inferred. */
  readonly lineUp?: LineUp | undefined;
}

export interface TensorSide {
  readonly files: readonly TensorFile[];
  readonly dims: string | undefined;
}

/** Two tensors ready to be compared, and how they came about. Their shapes may still differ. */
export interface Aligned {
  readonly views: Pair<View>;
  /** The dims of both views, if either side names them. */
  readonly names: DimNames | undefined;
  readonly unsharded: Pair<Unsharded>;
  readonly tokens: Pair<TokenAligned["tokens"]>;
  /** Before extra leading 1s were dropped. */
  readonly shapes: Pair<readonly number[]>;
  readonly axisPlan: AxisPlan | undefined;
  readonly conflict: Warning | undefined;
  readonly fitted?: Fitted | undefined;
}

export function createAlignContext({ entries, keyTags }: Matching, settings: Settings): AlignContext {
  const streams = mapPair(entries, (list, side) => new TokenStreams(list, (name) => settings.dimsFor(name, side)));
  const isKey = (axis: string): boolean =>
    keyTags.has(`${axis}_rank`) || keyTags.has(axis === "recompute_pseudo" ? "recompute_status" : "rank");
  const sides = mapPair(streams, ({ sequenceLengths }) => ({
    isKey,
    sequenceLengths: settings.tokenAligner ? sequenceLengths : () => undefined,
  }));
  const plain = { sides, aligner: settings.tokenAligner, tokenPlan: undefined, warnings: [] };
  if (settings.tokenAligner !== "smart") return plain;

  for (const [side, stream] of Object.entries(streams)) {
    const lack = !stream.hasInputIds
      ? { code: "aux_tensors_missing", message: `The ${side} has no input_ids, so tokens were not aligned.` }
      : !stream.framework() && {
          code: "framework_detection_failed",
          message: `The ${side} has neither SGLang's nor Megatron's auxiliary dumps, so tokens were not aligned.`,
        };
    if (lack) return { ...plain, aligner: undefined, warnings: [lack] };
  }
  try {
    return { ...plain, tokenPlan: matchSequences(streams) };
  } catch (error) {
    if (!isDiagError(error)) throw error;
    return { ...plain, tokenPlan: error };
  }
}

/** Errors name the side. */
export function unshardSide({ files, dims }: TensorSide, side: SideName, context: AlignContext): Unsharded {
  try {
    const spec = specOf({ dims });
    return unshard(keepBusyRank(files, spec), spec, context.sides[side]);
  } catch (cause) {
    throw isDiagError(cause) ? new DiagError(cause.code, `${side}: ${cause.message}`, { cause }) : cause;
  }
}

export function alignSides(unsharded: Pair<Unsharded>, context: AlignContext, bundle?: Bundle): Aligned {
  const { aligner, tokenPlan, lineUp } = context;
  if (isDiagError(tokenPlan)) throw tokenPlan;
  // Where both sides name their dims, those decide.
  const isFree = !(unsharded.baseline.names && unsharded.target.names) || bundle?.part || bundle?.joinsSteps;
  const steps = mapPair(unsharded, (own) => own.steps.map(({ view }) => view));
  const fitted = bundle && lineUp && isFree ? fitShapes(bundle, steps, lineUp) : undefined;
  const joined: Pair<TokenAligned> = fitted
    ? mapPair(fitted.views, (view, side) => ({
        view,
        names:
          view.shape.length === steps[side][0]?.shape.length && !fitted.fits.includes("channels_last")
            ? unsharded[side].names
            : undefined,
        ...(fitted.tokens && { tokens: { kept: fitted.tokens.kept, dropped: fitted.tokens.dropped[side] } }),
      }))
    : tokenPlan
      ? gatherTokens(unsharded, tokenPlan)
      : aligner
        ? concatSteps(unsharded)
        : singleSteps(unsharded);
  const { sides, plan, conflict } = alignAxes(joined);
  const unified = mapPair(sides, (own, side) => unifyWith(own, sides[otherSide(side)].view));
  return {
    views: mapPair(unified, ({ view }) => view),
    names: unified.target.names ?? unified.baseline.names,
    unsharded,
    tokens: mapPair(joined, ({ tokens }) => tokens),
    shapes: mapPair(sides, ({ view }) => view.shape),
    axisPlan: plan,
    fitted,
    conflict,
  };
}
