// The JSONL report of SGLang's comparator. Its records keep their fields, and gain `tags`, `status` and `warnings`.
// Source: https://github.com/sgl-project/sglang/blob/main/python/sglang/srt/debug_utils/comparator/output_types.py
import type { JsonNumber, Warning } from "@diag/calls";
import type { Comparison, Setup } from "../model/comparison.ts";
import { otherSide, SIDES, type SideName } from "../model/pair.ts";
import { floatRepr } from "../model/python-repr.ts";
import { type Difference, REPLICA_TOLERANCE, type SideResult, type TensorResult } from "../model/tensor-result.ts";
import { extraLeadingOnes } from "../model/view.ts";

type Fields = Record<string, unknown>;

/**
 * The lines of the JSONL report that SGLang's comparator writes, each with its line break. The comparison should
 * have been made with `details: true`. `flags` are added to the `config` record.
 *
 * @example
 * await writeFile("report.jsonl", formatRecords(await compareDumps(baseline, target, { details: true })));
 */
export function* formatRecords(
  comparison: Comparison,
  flags: Readonly<Record<string, unknown>> = {},
): Generator<string, void> {
  const { setup, summary, tensors } = comparison;
  const line = (type: string, fields: Fields): string =>
    `${JSON.stringify({ errors: [], infos: [], type, ...fields })}\n`;
  for (const side of SIDES) {
    const { input, path } = setup[side];
    if (input !== path)
      yield line("log", {
        infos: logs([{ code: "auto_descend", message: `auto-descend ${side}_path: ${input} -> ${path}` }], "info"),
      });
  }
  yield line("config", { config: { ...configOf(setup), ...flags } });
  for (const side of SIDES) {
    const { tables } = setup[side];
    if (tables) yield line("rank_info", { label: side, rows: tables.ranks });
    if (tables) yield line("input_ids", { label: side, rows: tables.inputIds });
  }
  if (setup.warnings.length > 0) yield line("log", { infos: logs(setup.warnings, "info") });
  for (const tensor of tensors) {
    const { name, tags, status, errors = [], warnings = [] } = tensor;
    const [step, laterStep] = (tensor.target ?? tensor.baseline)?.steps ?? [];
    const location = step === undefined || laterStep !== undefined ? null : { step };
    const [type, fields] = recordOf(tensor, setup);
    yield line(type, {
      errors: status === "errored" ? [] : logs(errors, "error"),
      warnings,
      name,
      tags,
      status,
      location,
      ...fields,
    });
  }
  yield line("summary", summary);
}

function logs(warnings: readonly Warning[], kind: "info" | "error"): Fields[] {
  return warnings.map(({ code, message }) => ({ category: code, message, kind }));
}

function configOf({ config, baseline, target }: Setup): Fields {
  const { threshold } = config;
  const overrides = (side: string): string[] =>
    config.overrides.filter((rule) => rule.side === side).map(({ match, dims }) => `${match}:${dims}`);
  return {
    baseline_path: baseline.input,
    target_path: target.input,
    // Where no bound was given, these are SGLang's defaults, widened to the steps that were compared.
    start_step: config.startStep > Number.MIN_SAFE_INTEGER ? config.startStep : Math.min(0, target.steps[0] ?? 0),
    end_step: config.endStep < Number.MAX_SAFE_INTEGER ? config.endStep : Math.max(1_000_000, target.steps.at(-1) ?? 0),
    diff_threshold:
      typeof threshold === "number"
        ? [floatRepr(threshold)]
        : (threshold?.flatMap(({ match, predicate }) => [match, predicate]) ?? null),
    filter: config.filter ?? null,
    preset: null,
    grouping_skip_keys: config.groupingSkipKeys,
    token_aligner: config.tokenAligner ?? null,
    tokenizer: config.tokenizer ?? null,
    override_dims: overrides("both"),
    override_baseline_dims: overrides("baseline"),
    override_target_dims: overrides("target"),
    override_config: config.overrideConfig ?? null,
    allow_skipped_pattern: config.allowSkipped ?? ".*",
    allow_failed_pattern: config.allowFailed ?? null,
  };
}

function recordOf(tensor: TensorResult, setup: Setup): [type: string, fields: Fields] {
  const { baseline, target, status, reason } = tensor;
  if (status === "errored") {
    return [
      "comparison_error",
      { exception_type: tensor.errors?.[0]?.code, exception_message: tensor.message, traceback_str: "" },
    ];
  }
  if (status === "skipped" || reason === "unreadable" || !baseline || !target) {
    const lacking: SideName = tensor.faultySide ?? (reason === "only_in_target" ? "baseline" : "target");
    const available = tensor[otherSide(lacking)];
    const described = available?.shape
      ? { available_tensor_info: tensorInfo(available), available_bundle_info: available.bundle ?? null }
      : { available_tensor_info: null, available_bundle_info: null };
    return [
      "comparison_skip",
      { reason: `${lacking}_load_failed`, available_side: available ? otherSide(lacking) : null, ...described },
    ];
  }
  if (target.value !== undefined) {
    const values = {
      baseline_value: baseline.value,
      target_value: target.value,
      baseline_type: baseline.type,
      target_type: target.type,
    };
    return ["comparison_non_tensor", { ...values, values_equal: status === "passed" }];
  }
  return ["comparison_tensor", tensorRecord(tensor, baseline, target, setup)];
}

function tensorRecord(tensor: TensorResult, baseline: SideResult, target: SideResult, setup: Setup): Fields {
  const { relDiff, maxAbsDiff, meanAbsDiff, downcast, predicate = "", reason } = tensor;
  const measured =
    relDiff === null || maxAbsDiff === null || meanAbsDiff === null
      ? undefined
      : { ...tensor, relDiff, maxAbsDiff, meanAbsDiff };
  const passed = tensor.withinThreshold === true && reason !== "no_tokens" && !tensor.failingTokens;
  const plans = { x: baseline.plans ?? [], y: target.plans ?? [] };
  const bare = (steps: typeof plans.x): Fields[] =>
    steps.map((step) => ({ ...step, sub_plans: step.sub_plans.map(({ plan }) => plan) }));
  const shape = baseline.shape ?? [];
  return {
    baseline: tensorInfo(baseline),
    target: tensorInfo(target),
    unified_shape: shape.slice(extraLeadingOnes(shape, target.shape ?? [])),
    shape_mismatch: !measured,
    diff: measured
      ? { ...diffRecord(measured, predicate, passed), per_token_rel_diff: tensor.perTokenRelDiff?.map(finite) ?? null }
      : null,
    diff_downcast: downcast ? diffRecord(downcast, predicate, downcast.withinThreshold) : null,
    downcast_dtype: downcast ? "torch.bfloat16" : null,
    traced_plan: {
      plan: {
        per_step_plans: { x: bare(plans.x), y: bare(plans.y) },
        token_aligner_mode: setup.tokenAligner ?? null,
        token_aligner_plan: setup.tokenPlan ?? null,
        axis_aligner_plan: tensor.axisPlan ?? null,
      },
      per_side: { x: { step_plans: plans.x }, y: { step_plans: plans.y } },
    },
    replicated_checks: (tensor.replicaChecks ?? []).map((check) => ({
      axis: check.axis,
      group_index: check.group,
      compared_index: check.member,
      baseline_index: 0,
      passed: check.passed,
      atol: REPLICA_TOLERANCE,
      diff: check.difference
        ? diffRecord(check.difference, `max_abs <= ${floatRepr(REPLICA_TOLERANCE)}`, check.passed)
        : null,
    })),
    raw_bundle_info: { x: baseline.bundle ?? null, y: target.bundle ?? null },
  };
}

function tensorInfo({ shape, dtype, statistics, sample }: SideResult): Fields {
  const stats = statistics && {
    mean: finite(statistics.mean),
    abs_mean: finite(statistics.absMean),
    std: finite(statistics.std),
    min: finite(statistics.min),
    max: finite(statistics.max),
    percentiles: finitePercentiles(statistics.percentiles),
    nan_count: statistics.nanCount,
    inf_count: statistics.infCount,
  };
  return { shape, dtype: `torch.${dtype}`, stats, sample: sample ?? null };
}

function diffRecord(
  { relDiff, maxAbsDiff, meanAbsDiff, absDiffPercentiles, maxAt }: Difference,
  predicate: string,
  passed: boolean,
): Fields {
  return {
    rel_diff: finite(relDiff),
    max_abs_diff: finite(maxAbsDiff),
    mean_abs_diff: finite(meanAbsDiff),
    abs_diff_percentiles: finitePercentiles(absDiffPercentiles),
    max_diff_coord: maxAt?.coord ?? [],
    baseline_at_max: finite(maxAt?.baseline ?? 0),
    target_at_max: finite(maxAt?.target ?? 0),
    predicate,
    passed,
    per_token_rel_diff: null,
  };
}

function finitePercentiles(percentiles: Readonly<Record<string, JsonNumber>> = {}): Fields {
  return Object.fromEntries(Object.entries(percentiles).map(([level, value]) => [level, finite(value)]));
}

function finite(value: JsonNumber): number | null {
  return Number.isFinite(Number(value)) ? Number(value) : null;
}
