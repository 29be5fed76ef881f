import { count } from "@diag/terminal";
import type { CaptureLog } from "../../analyse/capture/capture-log.ts";
import { percent, whole } from "../../model/number-text.ts";
import { type CaptureRule, MAX_MISSING_SHARE } from "../rule.ts";

// A code object is loaded at the start of a page.
const PAGE_BYTES = 4096n;

/** `unmatched`: instructions could not be matched to code. Above 20%, the capture is useless. */
export const unmatched: CaptureRule = {
  code: "unmatched",
  appliesTo: ["waves"],
  makesUseless: (log) => log.countWithoutCode() > MAX_MISSING_SHARE * log.totals.instructions,
  check(log) {
    const [lost, { instructions }] = [log.countWithoutCode(), log.totals];
    if (lost === 0) return undefined;
    const amount = `${whole(lost)} of ${count(instructions, "instruction")} (${percent(lost, instructions)})`;
    return `${amount} are unmatched to code. ${unmatchedAdvice(log)}`.trimEnd();
  },
};

function unmatchedAdvice({ code, launches }: CaptureLog): string {
  const [entry] = launches.entryPoints();
  if (code.document.rows.length === 0) return "";
  if (entry?.codeObjectId !== 0 || code.find(entry) !== undefined) {
    return "Check that the code object is the one that ran, and that the disassembler knows all its instructions.";
  }
  const bases = code.document.kernels.map(({ pc }) => BigInt(entry.address) - BigInt(pc.address));
  const fitting = [...new Set(bases)].filter((base) => base > 0n && base % PAGE_BYTES === 0n);
  const hint = fitting.length === 1 ? `; 0x${fitting[0]?.toString(16)} would fit` : "";
  return (
    `The waves start at the absolute address 0x${entry.address.toString(16)}, which the code lacks. ` +
    `Without rocprofv3's markers, an ELF file needs --load-base${hint}.`
  );
}
