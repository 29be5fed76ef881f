import { DiagError } from "@diag/calls";

import type { SideName } from "../pair.ts";
import { floatRepr } from "../python-repr.ts";
import type { Config, RuleSide } from "./compare-options.ts";
import { type Predicate, parsePredicate } from "./predicate.ts";
import { compilePattern, type Pattern } from "./python-regex.ts";

// SGLang's comparator's. bfloat16 rounding stays well below it, and it lets an error of 4.5% through.
const DEFAULT_THRESHOLD = 0.001;

const SKIP_KEYS = { raw: [], sglang_dev: ["rank"], sglang_megatron: ["rank", "step"] } as const;

export interface Rename {
  readonly pattern: Pattern;
  readonly to: string;
  readonly side: RuleSide;
}

/** The options, compiled. */
export interface Settings extends Omit<Config, "filter" | "renames"> {
  readonly skipKeys: ReadonlySet<string>;
  readonly filter: Pattern | undefined;
  readonly renames: readonly Rename[];
  /** The relative difference that most tokens must keep to, if they are judged. */
  readonly tokenLimit: number | undefined;
  /** The rules of the YAML file, which come after `overrides`. */
  readonly fileOverrides: Config["overrides"];
  dimsFor(name: string, side: SideName): string | undefined;
  /** Throws `no_threshold` if no rule matches. */
  predicateFor(name: string): Predicate;
}

/** Replaces the preset by what it stands for. */
export function applyPreset({ preset = "sglang_dev", ...config }: Config): Config {
  const tokenAligner = config.tokenAligner ?? (preset === "sglang_megatron" ? "concat_steps" : undefined);
  return { ...config, groupingSkipKeys: config.groupingSkipKeys ?? [...SKIP_KEYS[preset]], tokenAligner };
}

export function relAtMost(limit: number): Predicate {
  return { text: `rel <= ${floatRepr(limit)}`, holds: ({ rel }) => rel <= limit };
}

/** Throws `invalid_option` for any bad pattern or predicate, before a dump is read. */
export function compileSettings(config: Config, fileOverrides: Config["overrides"]): Settings {
  const { threshold = DEFAULT_THRESHOLD, filter, allowFailed, allowSkipped } = config;
  const { judgeTokens = config.threshold === undefined && !config.asSglang } = config;
  if (allowFailed !== undefined) compilePattern(allowFailed, "allowed failures");
  if (allowSkipped !== undefined) compilePattern(allowSkipped, "allowed skips");
  const overrides = [...config.overrides, ...fileOverrides].map((rule) => ({
    ...rule,
    pattern: compilePattern(rule.match, "dims override"),
  }));
  const thresholds =
    typeof threshold === "number"
      ? [{ pattern: compilePattern("(?s).*", "threshold"), predicate: relAtMost(threshold) }]
      : threshold.map((rule) => ({
          pattern: compilePattern(rule.match, "threshold"),
          predicate: parsePredicate(rule.predicate),
        }));
  return {
    ...config,
    skipKeys: new Set(config.groupingSkipKeys),
    filter: filter === undefined ? undefined : compilePattern(filter, "filter"),
    renames: config.renames.map((rule) => ({ ...rule, pattern: compilePattern(rule.match, "rename") })),
    tokenLimit: !judgeTokens ? undefined : typeof threshold === "number" ? threshold : DEFAULT_THRESHOLD,
    fileOverrides,
    dimsFor: (name, side) => overrides.find((rule) => appliesTo(rule, side) && rule.pattern.anywhere.test(name))?.dims,
    predicateFor(name) {
      const rule = thresholds.find(({ pattern }) => pattern.whole.test(name));
      if (rule) return rule.predicate;
      throw new DiagError(
        "no_threshold",
        `no threshold rule matches the whole name "${name}"; end with a rule for ".*"`,
      );
    },
  };
}

export function appliesTo(rule: { readonly side: RuleSide }, side: SideName): boolean {
  return rule.side === "both" || rule.side === side;
}
