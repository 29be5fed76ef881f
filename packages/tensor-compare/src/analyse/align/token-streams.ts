// What the auxiliary dumps of SGLang and Megatron say about the tokens of each step.

import { DiagError } from "@diag/calls";
import { at, groupBy } from "@diag/stats";
import { childrenOf, elementCount, isSaved, type SavedValue } from "@diag/tensor-files";
import { axisNamed, CONTEXT_AXES, parseDims } from "../../model/dims.ts";
import { indexes, sumOf } from "../../model/number-lists.ts";
import { repr } from "../../model/python-repr.ts";
import type { Entry } from "../../model/run.ts";
import { viewOf } from "../../model/tensor-view.ts";
import { permute, type View } from "../../model/view.ts";
import { readNumbers } from "../numerics/read-view.ts";
import { isTensorFile, keepBusyRank, type LoadedFile, loadSide, specOf } from "./load-side.ts";
import { unshard } from "./unshard.ts";

const SGLANG_NAMES = ["positions", "seq_lens", "extend_seq_lens", "req_pool_indices", "rids"];
const MEGATRON_NAMES = ["cu_seqlens_q", "cu_seqlens_kv", "qkv_format"];
export const AUXILIARY_NAMES: ReadonlySet<string> = new Set([
  "input_ids",
  "position_ids",
  ...SGLANG_NAMES,
  ...MEGATRON_NAMES,
]);
// The ids of a step are held as doubles: 128 MiB of them.
const MAX_STEP_TOKENS = 2 ** 24;

export interface StepTokens {
  readonly step: number;
  readonly ids: Float64Array;
  readonly positions: Float64Array | undefined;
  /** How many of the step's tokens each sequence has, in order. */
  readonly counts: readonly number[];
  /** What identifies each sequence across steps, if anything does. */
  readonly requestIds: readonly string[] | undefined;
}

/** The auxiliary dumps of one run. Each is read when it is first asked for. */
export class TokenStreams {
  private readonly byName: Map<string, Entry[]>;
  private readonly dimsFor: (name: string) => string | undefined;
  private readonly lengthsByStep = new Map<number, readonly number[] | undefined>();

  constructor(entries: readonly Entry[], dimsFor: (name: string) => string | undefined) {
    const auxiliary = entries.filter(({ name }) => AUXILIARY_NAMES.has(name));
    this.byName = new Map([
      ...groupBy(auxiliary, ({ name }) => name),
      ...groupBy(auxiliary, ({ name, step }) => `${name}@${step}`),
    ]);
    this.dimsFor = dimsFor;
  }

  get hasInputIds(): boolean {
    return this.byName.has("input_ids");
  }

  framework(): "sglang" | "megatron" | undefined {
    if (SGLANG_NAMES.some((name) => this.byName.has(name))) return "sglang";
    if (MEGATRON_NAMES.some((name) => this.byName.has(name))) return "megatron";
    const framework = loadSide(this.byName.get("input_ids")?.slice(0, 1) ?? [], undefined).files[0]?.meta.framework;
    // The vLLM port dumps what SGLang does.
    return framework === undefined ? undefined : framework === "megatron" ? "megatron" : "sglang";
  }

  /** The lengths of a step's packed sequences, before any context parallelism. */
  readonly sequenceLengths = (step: number): readonly number[] | undefined => {
    if (!this.lengthsByStep.has(step)) {
      const bounds = this.firstNumbers("cu_seqlens_q", step);
      const differences = bounds?.slice(1).map((bound, index) => bound - at(bounds, index));
      this.lengthsByStep.set(
        step,
        differences ?? this.firstNumbers("extend_seq_lens", step) ?? this.firstNumbers("seq_lens", step),
      );
    }
    return this.lengthsByStep.get(step);
  };

  layout(): "t" | "bs" {
    const [step = 0] = this.steps();
    const format = this.value("qkv_format", step);
    if (typeof format === "string") return format.includes("bshd") ? "bs" : "t";
    return this.framework() === "megatron" && this.tensor("input_ids", step)?.shape.length === 2 ? "bs" : "t";
  }

  steps(): number[] {
    return [...new Set(this.byName.get("input_ids")?.map(({ step }) => step))].sort((a, b) => a - b);
  }

  tokens(step: number): StepTokens {
    const view = this.tensor("input_ids", step);
    if (!view) throw new DiagError("token_layout", `input_ids of step ${step} is no tensor`);
    const ids = numbersOf(view);
    const positionsView = this.tensor("positions", step) ?? this.tensor("position_ids", step);
    const positions = positionsView && numbersOf(positionsView);
    const lengths = this.sequenceLengths(step);
    const [rows = 1, columns = ids.length] = view.shape.length === 2 ? view.shape : [];
    const counts = !lengths
      ? indexes(rows).map(() => columns)
      : this.byName.has("seq_lens")
        ? stepCounts(lengths, positions, ids.length)
        : lengths;
    if (sumOf(counts) > ids.length || counts.some((count) => !Number.isInteger(count) || count < 0)) {
      throw new DiagError("token_layout", `the sequence lengths of step ${step} don't fit its ${ids.length} input_ids`);
    }
    const rids = this.value("rids", step);
    const requestIds = isSaved(rids, "list") || isSaved(rids, "tuple") ? rids.items.map(repr) : undefined;
    return { step, ids, positions, counts, requestIds };
  }

  private load(name: string, step: number): { files: readonly LoadedFile[]; dims: string | undefined } {
    const { files, dims, damage } = loadSide(this.byName.get(`${name}@${step}`) ?? [], this.dimsFor(name));
    if (damage[0]) throw damage[0];
    return { files, dims };
  }

  /** Attention DP counts too: its idle ranks dump empty ids, and never say `dp:=`. */
  private busyFiles(name: string, step: number): readonly LoadedFile[] {
    const busy = this.load("input_ids", step).files.filter(
      (file) => isTensorFile(file) && elementCount(file.value.shape) > 0,
    );
    const replicaOf = ({ meta }: LoadedFile): string =>
      ["dp", "attn_dp"].map((axis) => meta.axes.get(axis)?.rank).join();
    const replicas = new Set(busy.map(replicaOf));
    const { files, dims } = this.load(name, step);
    return replicas.size === 1
      ? files.filter((file) => replicas.has(replicaOf(file)))
      : keepBusyRank(files, specOf({ dims }));
  }

  private firstNumbers(name: string, step: number): number[] | undefined {
    const value = this.busyFiles(name, step)[0]?.value;
    if (value === undefined || value === null) return undefined;
    return isSaved(value, "tensor")
      ? [...numbersOf(viewOf(value))]
      : childrenOf(value).map(([, item]) => (typeof item === "number" ? item : NaN));
  }

  private value(name: "qkv_format" | "rids", step: number): SavedValue | undefined {
    const [first, ...others] = this.busyFiles(name, step);
    if (first && others.some(({ value }) => repr(value) !== repr(first.value))) {
      throw new DiagError(`${name}_mismatch`, `${name} differs between the ranks of step ${step}`);
    }
    return first?.value;
  }

  /** Ids or positions from all ranks, batch-major. */
  private tensor(name: string, step: number): View | undefined {
    const all = this.busyFiles(name, step).filter(isTensorFile);
    const [first] = all;
    if (!first) return undefined;
    const contextAxis = CONTEXT_AXES.find((axis) => first.meta.axes.has(axis));
    const assumed = contextAxis && `${first.value.shape.length === 1 ? "t" : "b s"}[${contextAxis}:zigzag]`;
    const dims = this.dimsFor(name) ?? first.meta.dims ?? assumed;
    if (dims === undefined) return viewOf(first.value);
    // Of the ranks that hold the same shard, such as pipeline stages, one is enough.
    const spec = { ...parseDims(dims), replicated: [] };
    const sharded = spec.dims.flatMap(({ modifiers }) => modifiers.map(({ axis }) => axis));
    const files = [...groupBy(all, ({ meta }) => sharded.map((axis) => meta.axes.get(axis)?.rank).join()).values()].map(
      ([file]) => file,
    );
    const { steps, names } = unshard(files, spec, { isKey: () => false, sequenceLengths: this.sequenceLengths });
    const view = steps[0]?.view;
    return view?.shape.length === 2 && axisNamed(names, "b") === 1 ? permute(view, [1, 0]) : view;
  }
}

function numbersOf(view: View): Float64Array {
  if (elementCount(view.shape) <= MAX_STEP_TOKENS) return readNumbers(view);
  throw new DiagError("too_large", `a step has more than ${MAX_STEP_TOKENS} tokens`);
}

/** SGLang's seq_lens are running lengths: a request's tokens in this step end at the position seq_len - 1. */
function stepCounts(
  lengths: readonly number[],
  positions: Float64Array | undefined,
  tokens: number,
): readonly number[] {
  if (sumOf(lengths) === tokens) return lengths;
  let cursor = 0;
  const counts = lengths.map((length) => {
    // Without positions, only a decode step can be told: one token per request.
    const count = positions ? length - (positions[cursor] ?? NaN) : tokens / lengths.length === 1 ? 1 : NaN;
    cursor += count;
    return count;
  });
  return counts.every((count) => count > 0) && cursor <= tokens ? counts : lengths;
}
