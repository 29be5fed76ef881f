// What a result does not cover. Every answer names these in its first lines.
import type { Warning } from "@diag/calls";
import { count } from "@diag/terminal";
import { percent } from "../../model/number-text.ts";
import type { CaptureLog } from "./capture-log.ts";

/** By the code of a warning. With one of these, the records may lack the kernel's first or last wave. */
const TIMING_GAPS: Readonly<Record<string, (warnings: number) => string>> = {
  damaged_file: (files) => `${count(files, "file")} could not be read`,
  truncated: () => "the trace is cut short",
  data_lost: () => "part of the trace was lost",
  end_without_start: () => "some waves have no start",
  start_without_end: () => "some waves have no end",
};

const OTHER_GAPS: typeof TIMING_GAPS = {
  run_unread: (runs) => `${count(runs, "other run")} could not be read`,
  no_occupancy: () => "the occupancy records are missing",
  code_mismatch: () => "the trace departs from the code",
  replay: () => "some instructions have no record",
  unknown_record: () => "records of unknown types were left out",
};

export function timingGaps(warnings: readonly Warning[]): string[] {
  return describe(TIMING_GAPS, warnings);
}

export function gapsOf(log: CaptureLog): string[] {
  const { warnings, totals } = log;
  const lost = log.countWithoutCode();
  const unmatched = lost > 0 ? [`${percent(lost, totals.instructions)} of the instructions are unmatched to code`] : [];
  return [...timingGaps(warnings), ...unmatched, ...describe(OTHER_GAPS, warnings)];
}

function describe(phrases: typeof TIMING_GAPS, warnings: readonly Warning[]): string[] {
  return Object.entries(phrases).flatMap(([wanted, phrase]) => {
    const amount = warnings.filter(({ code }) => code === wanted).length;
    return amount > 0 ? [phrase(amount)] : [];
  });
}
