// Why a capture may be of little use, judged from its records alone.
import type { Warning } from "@diag/calls";
import { count } from "@diag/terminal";
import { rowsOfActiveFunctions } from "../model/kernel-rows.ts";
import { percent, whole } from "../model/number-text.ts";
import { pickFrame } from "../model/source-chain.ts";
import type { CaptureLog } from "./capture-log.ts";
import { samplesOf } from "./pc-samples.ts";

// Real kernels with usable line tables have up to two thirds of their rows on one line.
const COARSE_LINES = { share: 0.8, minRows: 50 };
// Waves that leave at the kernel's first bounds check run a few dozen instructions.
const EARLY_EXIT = { shareOfRows: 0.05, instructionsPerWave: 50 };
const PAGE_BYTES = 4096n;

/** Adds what the log's totals show to its warnings. */
export function noteCaptureFaults(log: CaptureLog, isSampled: boolean): void {
  const ran = (row: number): boolean => log.counters.of(row).hits > 0;
  const kernelRows = rowsOfActiveFunctions(log.code.rows, isSampled ? () => true : ran);
  const faults = isSampled
    ? [noSamples(log), lineInformation(log, kernelRows)]
    : [noWaves(log), truncated(log), unmatched(log), earlyExit(log, kernelRows), lineInformation(log, kernelRows)];
  const known = new Set(log.warnings.map(({ code }) => code));
  for (const fault of faults) if (fault && !known.has(fault.code)) log.warn(fault);
}

function noWaves({ totals, launches, warnings }: CaptureLog): Warning | undefined {
  if (totals.instructions > 0) return undefined;
  if (totals.waves > 0) {
    const message = `The ${count(totals.waves, "traced wave")} ran no instructions. Is the kernel empty?`;
    return { code: "no_instructions", message };
  }
  if (warnings.some(({ code }) => code === "damaged_file")) {
    return { code: "no_waves", message: "No waves are left in the files that could be read." };
  }
  const message =
    launches.starts > 0
      ? `No waves ran on the traced CU: the ${count(launches.starts, "wave")} that started went elsewhere. ` +
        "Launch a larger grid, or change rocprofv3's --att-target-cu, --att-shader-engine-mask or --att-simd-select."
      : "No waves ran on the traced shader engines. Check rocprofv3's --kernel-include-regex, widen " +
        "--att-shader-engine-mask, change --att-target-cu, or launch a larger grid.";
  return { code: "no_waves", message };
}

function noSamples({ code }: CaptureLog): Warning | undefined {
  if (code.rows.some((row) => samplesOf(code.document, row).samples > 0)) return undefined;
  return { code: "no_samples", message: "The directory holds no PC samples. Sample more often, or a longer kernel." };
}

function truncated({ launches: { starts, ends } }: CaptureLog): Warning | undefined {
  if (starts <= ends) return undefined;
  const message = `The trace is truncated: ${count(starts - ends, "wave")} never ended. Raise --att-buffer-size.`;
  return { code: "truncated", message };
}

function unmatched(log: CaptureLog): Warning | undefined {
  const { totals } = log;
  const lost = log.countWithoutCode();
  if (lost === 0) return undefined;
  const amount = `${whole(lost)} of ${count(totals.instructions, "instruction")} (${percent(lost, totals.instructions)})`;
  return { code: "unmatched", message: `${amount} are unmatched to code. ${unmatchedAdvice(log)}`.trimEnd() };
}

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

function earlyExit({ totals, counters }: CaptureLog, kernelRows: readonly number[]): Warning | undefined {
  const ran = kernelRows.filter((row) => counters.of(row).hits > 0).length;
  const isBrief = totals.instructions < EARLY_EXIT.instructionsPerWave * totals.waves;
  if (!isBrief || ran >= EARLY_EXIT.shareOfRows * kernelRows.length) return undefined;
  return {
    code: "early_exit",
    message:
      `The counters are mostly zeros: only ${ran} of the kernel's ${count(kernelRows.length, "instruction")} ran, ` +
      "so the traced waves had no work. Use a larger problem, or another --att-target-cu.",
  };
}

function lineInformation({ code }: CaptureLog, kernelRows: readonly number[]): Warning | undefined {
  const rowsByLine = new Map<string, number>();
  for (const row of kernelRows) {
    const frame = pickFrame(code.rows[row]?.source ?? null, "innermost");
    rowsByLine.set(frame, (rowsByLine.get(frame) ?? 0) + 1);
  }
  const [line, rows = 0] = [...rowsByLine].sort(([, a], [, b]) => b - a)[0] ?? [];
  if (line === undefined || rows < COARSE_LINES.share * kernelRows.length) return undefined;
  if (line === "") {
    return {
      code: "no_source_lines",
      message: "The code has no source lines. Build it with -g or -gline-tables-only.",
    };
  }
  if (kernelRows.length < COARSE_LINES.minRows) return undefined;
  return {
    code: "coarse_lines",
    message:
      `The line information is coarse: ${percent(rows, kernelRows.length)} of the instructions map to ${line}. ` +
      "Go by instruction rather than by source line, or build with finer debug information.",
  };
}
