// A kernel that is bound by issue gains only from fewer instructions of the kinds that it really runs.
import { groupBy } from "@diag/stats";
import { sumOf } from "../../analyse/statistics.ts";
import { isShuffle, mnemonicOf } from "../../model/isa.ts";
import { percent } from "../../model/number-text.ts";
import { CAUSE_BY_CATEGORY, type InstructionReport } from "../../model/report.ts";
import type { Evidence } from "../rule.ts";

interface Kind {
  readonly name: string;
  matches(isa: string, evidence: Evidence): boolean;
  readonly cure?: string;
}

const SHARE = { named: 0.05, cured: 0.15 };
const MOST_NAMED = 4;

export const SHUFFLE_CURE =
  "Shuffle less: reduce within a lane first, use DPP in place of ds_bpermute, and interleave independent reductions.";

const like = (pattern: RegExp) => (isa: string) => pattern.test(isa);
// Packed f32 came with CDNA 2; a target that is only known as "gfx9" shows it by using it. Beside MFMAs it may lose:
// LLVM's SIPreEmitPeephole unpacks it there.
const packsF32 = ({ target, instructions }: Evidence): boolean =>
  !instructions.some(({ category }) => category === "matrix") &&
  (/^gfx9(0a|4|5)/.test(target) || instructions.some(({ isa }) => /^v_pk_\w+_f32/.test(isa)));

// The first match decides.
const KINDS: readonly Kind[] = [
  {
    name: "shuffles between lanes",
    matches: (isa) => isShuffle(isa) || /^v_(permlane|(read|readfirst|write)lane|mov\w+_dpp)/.test(isa),
    cure: SHUFFLE_CURE,
  },
  {
    name: "compares and selects",
    matches: like(/^v_(cmp|cndmask)/),
    cure: "Compare and select less: use min, max or med3, keep a value and its index in one key, and mask only where a mask can apply.",
  },
  {
    name: "s_nop",
    matches: like(/^[sv]_nop/),
    cure: "Put independent work between instructions that depend on each other, so that the compiler need not pad with s_nop.",
  },
  {
    name: "transcendentals and division",
    matches: like(/^v_(exp|log|rcp|rsq|sqrt|sin|cos|tanh|div_|ldexp|frexp)/),
    cure: "Use the fast forms of exp, log and division where their precision will do, and multiply by a reciprocal that is computed once.",
  },
  {
    name: "conversions",
    matches: like(/^v_(cvt|pack)/),
    cure: "Convert less: stay in one type for longer, or convert two values at a time.",
  },
  {
    name: "register moves",
    matches: like(/^v_(mov|pk_mov|accvgpr|swap)/),
    cure: "Copy fewer registers: unroll so that values need not rotate, and leave accumulators where they are.",
  },
  {
    name: "64-bit arithmetic",
    matches: like(/^v_\w+_f64/),
    cure: "Use 32-bit floats where they will do: a literal without an f makes a double.",
  },
  {
    name: "unpacked arithmetic",
    matches: (isa, evidence) =>
      /^v_(add|sub|mul|fma|fmac)_f(16|32)/.test(isa) && (isa.includes("_f16") || packsF32(evidence)),
    cure: "Work on pairs (float2, half2), so that packed instructions do two additions or multiplications at once.",
  },
  { name: "float arithmetic", matches: like(/^v_(dot|\w+_b?f(8|16|32))/) },
  {
    name: "bit operations",
    matches: like(/^v_(and|or|xor|not|bf[eim]|perm|align|bitop|lshrrev)/),
    cure: "Pack, unpack and swizzle less: choose a layout that needs no shifts and masks, or compute them outside the loop.",
  },
  {
    name: "integer arithmetic",
    matches: like(/^v_/),
    cure: "Hoist or simplify index and address arithmetic: step a pointer, and use 32-bit offsets.",
  },
  {
    name: "branches",
    matches: like(/^s_(c?branch|\w+exec)/),
    cure: "Branch less: unroll, and move conditions out of the loop.",
  },
  { name: "scalar instructions", matches: () => true },
];

/** Names the kinds of instructions that take the cycles, then gives the cure of each large one. */
export function adviceOnMix(evidence: Evidence): string[] {
  const costOf = (part: readonly InstructionReport[]): number =>
    sumOf(part, ({ exposed, charged, samples }) => exposed + charged + samples);
  const issued = evidence.instructions.filter(
    ({ category, isa }) =>
      isShuffle(isa) || (CAUSE_BY_CATEGORY[category] === "issue" && /^v_|^s_(?!sleep|sendmsg)/.test(isa)),
  );
  const total = costOf(issued);
  const byMnemonic = [...groupBy(issued, ({ isa }) => mnemonicOf(isa))]
    .map(([mnemonic, group]) => ({ mnemonic, share: costOf(group) / total }))
    .sort((a, b) => b.share - a.share);
  const named = [...groupBy(byMnemonic, ({ mnemonic }) => KINDS.find((kind) => kind.matches(mnemonic, evidence)))]
    .map(([kind, group]) => ({ ...kind, example: group[0]?.mnemonic, share: sumOf(group, ({ share }) => share) }))
    .filter(({ share }) => share >= SHARE.named)
    .sort((a, b) => b.share - a.share)
    .slice(0, MOST_NAMED);
  if (named.length === 0) return [];
  const parts = named.map(
    ({ name, example, share }) => `${percent(share)} ${name}${name === example ? "" : ` (${example})`}`,
  );
  return [
    `Run fewer instructions. Their cycles are ${parts.join(", ")}.`,
    ...named.flatMap(({ cure, share }) => (cure && share >= SHARE.cured ? cure : [])),
  ];
}
