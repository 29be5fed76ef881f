// rocprofv3 without --att writes only when each kernel ran. That says which kernel to trace, and nothing of why it is slow.
import { DiagError, isDiagError } from "@diag/calls";
import type { Source } from "@diag/io";
import { groupBy } from "@diag/stats";
import { count, shorten } from "@diag/terminal";
import * as z from "zod";
import { percent } from "../../model/number-text.ts";
import type { RunFormat } from "../reading.ts";
import { readDispatches } from "./dispatch-files.ts";
import { countCell, namesColumns, readCsv } from "./read-csv.ts";

// The best first: counters slow kernels down.
const ENDINGS = ["kernel_trace.csv", "kernel_stats.csv", "counter_collection.csv"];
const TOP = 3;

const statsSchema = z.object({ Name: z.string(), Calls: countCell, TotalDurationNs: countCell });
type KernelTime = z.infer<typeof statsSchema>;

export const TIMINGS_ONLY: RunFormat = {
  name: "a kernel-trace or counter CSV of rocprofv3 (only to name the kernels to trace)",
  recognise: ({ kind, text, name }) =>
    kind === "file" &&
    (namesColumns(text, ["Dispatch_Id", "Kernel_Name"]) ||
      (name.endsWith("kernel_stats.csv") && namesColumns(text, ["TotalDurationNs"]))),
  runsOf(file) {
    throw refusal(file);
  },
  runsIn: () => [],
  whyNoRuns({ files }) {
    const [file] = ENDINGS.flatMap((ending) => files.filter(({ name }) => name.endsWith(ending)));
    return file && refusal(file);
  },
};

function refusal(file: Source): DiagError {
  const rerun = "rocprofv3 --att --kernel-include-regex KERNEL -d capture -- YOUR_PROGRAM";
  return new DiagError(
    "wrong_format",
    `${file.path}: rocprofv3 wrote kernel times or counters here, but no thread trace. ${describeTop(file)} To see why one is slow, run: ${rerun}`,
  );
}

function describeTop(file: Source): string {
  try {
    const kernels = timesIn(file).sort((a, b) => b.TotalDurationNs - a.TotalDurationNs);
    const total = kernels.reduce((sum, { TotalDurationNs }) => sum + TotalDurationNs, 0);
    if (total === 0) return "The file has no times.";
    const top = kernels.slice(0, TOP).map(({ Name, Calls, TotalDurationNs }) => {
      const name = shorten(Name.replace(/^void |(?<=[\w>])\(.*/gs, ""), 70);
      return `${percent(TotalDurationNs, total)} ${name} (${count(Calls, "call")})`;
    });
    return `Of ${(total / 1e6).toFixed(3)} ms in ${count(kernels.length, "kernel")}, the most went to: ${top.join("; ")}.`;
  } catch (error) {
    if (isDiagError(error)) return `Its times could not be read (${error.message}).`;
    throw error;
  }
}

function timesIn(file: Source): KernelTime[] {
  if (file.name.endsWith("kernel_stats.csv")) return readCsv(file, statsSchema);
  // A counter file has a row for each counter of a dispatch.
  const dispatches = new Map(readDispatches(file).map((row) => [row.Dispatch_Id, row]));
  return [...groupBy(dispatches.values(), ({ Kernel_Name }) => Kernel_Name)].map(([Name, rows]) => ({
    Name,
    Calls: rows.length,
    TotalDurationNs: rows.reduce(
      (sum, row) => sum + Number((row.End_Timestamp ?? 0n) - (row.Start_Timestamp ?? 0n)),
      0,
    ),
  }));
}
