import { DiagError } from "@diag/calls";
import type { CompareOptions, DType } from "@diag/tensor-compare";
import { type Command, InvalidArgumentError, Option } from "commander";
import { repeated, wholeNumber } from "../../arguments.ts";
import type { OutputFlags } from "./output.ts";

type Passed = Pick<
  CompareOptions,
  | "startStep"
  | "endStep"
  | "filter"
  | "noiseFrom"
  | "equalNan"
  | "overrideConfig"
  | "inferDims"
  | "tokenizer"
  | "shard"
  | "workers"
  | "raw"
>;

export interface CompareFlags extends OutputFlags, Passed {
  baselinePath?: string;
  targetPath?: string;
  overrideDims?: string[];
  overrideBaselineDims?: string[];
  overrideTargetDims?: string[];
  rename?: string[];
  renameBaseline?: string[];
  renameTarget?: string[];
  allowSkippedPattern?: string;
  allowFailedPattern?: string;
  map?: string;
  saveMap?: string;
  diagnosis: boolean;
  details?: boolean;
  pictures?: boolean;
}

const PRESETS = ["raw", "sglang_dev", "sglang_megatron"] as const;
const ALIGNERS = ["concat_steps", "smart"] as const;

export function addCompareFlags(command: Command): Command {
  return command
    .optionsGroup("What to compare:")
    .option("--baseline-path <dir>", "the baseline, as SGLang's comparator takes it")
    .option("--target-path <dir>", "the target; given so, it gets comparator_report.jsonl")
    .option("--start-step <n>", "the target's first step (default: all)", wholeNumber)
    .option("--end-step <n>", "the target's last step (default: all)", wholeNumber)
    .option("--filter <regex>", "keep the target's files whose name has a match")
    .option("--rename <regex=>name>", "rewrite names on both sides; may repeat", repeated)
    .option("--rename-baseline <regex=>name>", "on the baseline only", repeated)
    .option("--rename-target <regex=>name>", "on the target only", repeated)
    .option("--map <json>", "which names are the same tensor (default: inferred)")
    .option("--save-map <json>", "write the pairs of names that were compared")
    .option("--raw <dtype[:shape]>", "read .bin and .raw files as bare values, such as float32:-1,4096", parseRaw)
    .optionsGroup("Joining ranks and steps:")
    .addOption(new Option("--preset <name>", "grouping and alignment (default: sglang_dev)").choices(PRESETS))
    .option("--grouping-skip-keys [tags...]", "tags whose files are joined (default: rank)")
    .addOption(new Option("--token-aligner <name>", "how tokens are paired across steps").choices(ALIGNERS))
    .option("--override-dims <regex:dims>", "replace the dims on both sides; may repeat", repeated)
    .option("--override-baseline-dims <regex:dims>", "on the baseline only", repeated)
    .option("--override-target-dims <regex:dims>", "on the target only", repeated)
    .option("--override-config <yaml>", "more such rules")
    .option("--infer-dims", "work out the sharding where dims are missing")
    .optionsGroup("The verdict:")
    .option("--diff-threshold [rule...]", "a number, or pairs of REGEX PREDICATE (default: 0.001, for most tokens too)")
    .option("--noise-from <dir>", "take tolerances from a second baseline run")
    .option("--equal-nan", "let a NaN agree with a NaN")
    .option("--allow-skipped-pattern <regex>", "names that may be skipped")
    .option("--allow-failed-pattern <regex>", "names that may fail")
    .option("--no-diagnosis", "don't work out what happened to the first divergent tensor")
    .optionsGroup("Large dumps:")
    .option("--workers <n>", "threads to compare in (default: 1)", wholeNumber)
    .option("--shard <i/n>", "compare one share, for `diag tensor merge`", parseShard)
    .option("--details", "keep in the JSON what a merged JSONL report needs")
    .option("--pictures", "keep in the JSON what a merged page needs")
    .option("--tokenizer <path>", "a tokenizer.json, for the text of input_ids");
}

/** `words` are the command's arguments as typed: some of SGLang's flags depend on their order. */
export function toOptions(flags: CompareFlags, words: readonly string[]): CompareOptions {
  const { startStep, endStep, filter, noiseFrom, equalNan, overrideConfig, inferDims, tokenizer, shard, workers } =
    flags;
  const bySide = <T>(lists: (string[] | undefined)[], parse: (rule: string) => T) =>
    (["both", "baseline", "target"] as const).flatMap((side, index) =>
      (lists[index] ?? []).map((rule) => ({ ...parse(rule), side })),
    );
  const wantsAllPictures = flags.pictures || flags.html !== undefined || flags.vizBundleDetails;
  return {
    ...{ startStep, endStep, filter, noiseFrom, equalNan, overrideConfig, inferDims, tokenizer, shard, workers },
    raw: flags.raw,
    ...grouping(words),
    threshold: parseThreshold(occurrences(words).findLast(({ flag }) => flag === "--diff-threshold")?.values ?? []),
    // Called as SGLang's comparator is, it judges as that does.
    asSglang: flags.baselinePath === undefined && flags.targetPath === undefined ? undefined : true,
    overrides: bySide([flags.overrideDims, flags.overrideBaselineDims, flags.overrideTargetDims], parseOverride),
    renames: bySide([flags.rename, flags.renameBaseline, flags.renameTarget], parseRename),
    allowSkipped: flags.allowSkippedPattern,
    allowFailed: flags.allowFailedPattern,
    diagnose: flags.diagnosis,
    details: Boolean(
      flags.details || flags.reportPath || flags.outputFormat === "json" || flags.verbosity === "verbose",
    ),
    perToken: flags.visualizePerToken !== undefined,
    pictures: wantsAllPictures ? "all" : flags.visualizePerToken === undefined ? undefined : "failing",
  };
}

/** Each long flag with the words that follow it. */
function occurrences(words: readonly string[]): { flag: string; values: string[] }[] {
  const found: { flag: string; values: string[]; closed: boolean }[] = [];
  for (const word of words) {
    const [, flag, value] = /^(--[^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    const open = found.at(-1);
    if (flag !== undefined)
      found.push({ flag, values: value === undefined ? [] : [value], closed: value !== undefined });
    else if (open && !open.closed) open.values.push(word);
  }
  return found;
}

/** A preset stands for flags in its place, so whatever comes later wins. */
function grouping(words: readonly string[]): Pick<CompareOptions, "preset" | "groupingSkipKeys" | "tokenAligner"> {
  let chosen: ReturnType<typeof grouping> = {};
  for (const { flag, values } of occurrences(words)) {
    const preset = PRESETS.find((name) => name === values[0]);
    if (flag === "--preset")
      chosen = { preset, tokenAligner: preset === "sglang_megatron" ? "concat_steps" : chosen.tokenAligner };
    else if (flag === "--grouping-skip-keys") chosen = { ...chosen, groupingSkipKeys: values };
    else if (flag === "--token-aligner")
      chosen = { ...chosen, tokenAligner: ALIGNERS.find((name) => name === values[0]) };
  }
  return chosen;
}

function parseThreshold(values: readonly string[]): CompareOptions["threshold"] {
  const [first] = values;
  if (first === undefined) return undefined;
  if (values.length % 2 === 0)
    return values.flatMap((match, index) => (index % 2 === 0 ? [{ match, predicate: values[index + 1] ?? "" }] : []));
  const limit = /^inf(inity)?$/i.test(first) ? Number.MAX_VALUE : Number(first.replaceAll("_", "").trim() || NaN);
  if (values.length === 1 && limit >= 0) return limit;
  throw usage(`--diff-threshold takes one number, or pairs of REGEX PREDICATE, but got: ${values.join(" ")}`);
}

function parseOverride(rule: string): { match: string; dims: string } {
  const [match, dims] =
    /^([^:]*):(.*)$/s
      .exec(rule)
      ?.slice(1)
      .map((half) => half.trim()) ?? [];
  if (match && dims) return { match, dims };
  throw usage(`a dims override is REGEX:DIMS, such as "mlp_act:t f[tp]", but got: ${rule}`);
}

function parseRename(rule: string): { match: string; to: string } {
  const [, match, to] = /^(.+)=>(.*)$/s.exec(rule) ?? [];
  if (match !== undefined && to !== undefined) return { match, to };
  throw usage(`a rename is REGEX=>NAME, such as "^decoder=>model", but got: ${rule}`);
}

/** The library checks the dtype. */
function parseRaw(text: string): CompareOptions["raw"] {
  const [, dtype, sizes] = /^(\w+)(?::\[?(-?\d+(?:\s*[,x]\s*-?\d+)*)\]?)?$/.exec(text.trim()) ?? [];
  if (dtype) return { dtype: dtype as DType, shape: sizes?.split(/[,x]/).map(Number) };
  throw new InvalidArgumentError("Expected a dtype and perhaps a shape, such as float32 or bfloat16:-1,4096.");
}

function parseShard(text: string): NonNullable<CompareOptions["shard"]> {
  const [index = NaN, count = NaN] = /^(\d{1,9})\/(\d{1,9})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (count >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError("Expected I/N, such as 2/8, with I from 1 to N or from 0 to N-1.");
}

export function usage(message: string): DiagError {
  return new DiagError("invalid_option", message);
}
