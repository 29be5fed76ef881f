import { changedTogether } from "./changed-together.ts";
import { coldStart } from "./cold-start.ts";
import { differentMachines, differentMachinesInHistory } from "./different-machines.ts";
import { drift } from "./drift.ts";
import { endedDifferently } from "./ended-differently.ts";
import { failedRuns } from "./failed-runs.ts";
import { mostlyStartup } from "./mostly-startup.ts";
import { offCpu } from "./off-cpu.ts";
import { orderUnknown } from "./order-unknown.ts";
import type { HistoryRule, ReportRule } from "./rule.ts";
import { sameCode } from "./same-code.ts";
import { sameFile } from "./same-file.ts";
import { twoModes } from "./two-modes.ts";
import { unavailable, unavailableInHistory } from "./unavailable.ts";
import { undated } from "./undated.ts";
import { unfinishedRuns } from "./unfinished-runs.ts";
import { unpaired } from "./unpaired.ts";
import { zeroSamples } from "./zero-samples.ts";

/** In the order of their warnings. The first rule that withholds a verdict gives the reason. */
export const REPORT_RULES: readonly ReportRule[] = [
  differentMachines,
  unavailable,
  zeroSamples,
  endedDifferently,
  sameCode,
  sameFile,
  mostlyStartup,
  coldStart,
  drift,
  twoModes,
  offCpu,
  unpaired,
];

export const HISTORY_RULES: readonly HistoryRule[] = [
  differentMachinesInHistory,
  changedTogether,
  failedRuns,
  unavailableInHistory,
  orderUnknown,
  undated,
  unfinishedRuns,
];
