// rocprofv3's *_pc_sampling_*.csv: a row for each sample, with the instruction's text and source but not its address.
// Source: https://github.com/ROCm/rocm-systems/blob/develop/projects/rocprofiler-sdk/source/lib/output/generateCSV.cpp
import { DiagError, type Warning } from "@diag/calls";
import type { Source } from "@diag/io";
import { at, groupBy } from "@diag/stats";
import { count } from "@diag/terminal";
import * as z from "zod";
import { CodeIndex } from "../../model/code-index.ts";
import type { JsonValue } from "../../model/json-value.ts";
import { warningBatch } from "../../model/records.ts";
import type { Capture, Run } from "../../model/run.ts";
import { ENOUGH_SAMPLES, STALL_REASONS } from "../../model/sampling.ts";
import { toCodeDocument } from "../code/code-document.ts";
import type { RunFormat } from "../reading.ts";
import { kernelsByDispatch } from "./dispatch-files.ts";
import { countCell, namesColumns, readCsv } from "./read-csv.ts";

const SAMPLES_NAME = /pc_sampling_\w+\.csv$/i;
// Further than any branch reaches, so that the made-up addresses form no loops.
const ROW_DISTANCE = 2 ** 20;

const rowSchema = z.object({
  Dispatch_Id: countCell,
  Instruction: z.string(),
  Instruction_Comment: z.string(),
  // Only with stochastic sampling. A sample that issued has a reason too, which means nothing.
  Wave_Issued_Instruction: z.enum(["0", "1"]).optional(),
  Stall_Reason: z.string().optional(),
});
type Sample = z.infer<typeof rowSchema>;

const HEADER = [
  ...["ISA", "_", "LineNumber", "Source", "Codeobj", "Vaddr", "Hit", "Latency", "Stall", "Idle"],
  "Stall_Reasons",
];

export const SAMPLES_FILE: RunFormat = {
  name: "a PC sampling CSV of rocprofv3",
  recognise: ({ kind, text }) => kind === "file" && namesColumns(text, ["Sample_Timestamp", "Instruction_Comment"]),
  runsOf(file, { takesTotals }) {
    if (takesTotals) return sampledRuns(file);
    throw new DiagError("wrong_format", `${file.path}: PC samples hold no waves, so only \`report\` reads them`);
  },
  runsIn: ({ files, hasFolders }, { takesTotals }) =>
    takesTotals && !hasFolders
      ? files.filter(({ name }) => SAMPLES_NAME.test(name)).flatMap((file) => runsOrFault(file, files))
      : [],
};

/** In a folder, a damaged file is a run that cannot be read, and does not cost the others. */
function runsOrFault(file: Source, siblings: readonly Source[]): Run[] {
  try {
    return sampledRuns(file, siblings);
  } catch (error) {
    return [{ ...runOf(file, 0), name: file.name, open: () => Promise.reject(error) }];
  }
}

function runOf({ name, path }: Source, dispatch: number): Omit<Run, "open"> {
  return { name: `${name}:${dispatch}`, kind: "samples", path, folder: undefined, dispatch, origin: "" };
}

/**
 * A short dispatch gets a sample or two, so dispatches are summed: by kernel where the process's kernel trace names
 * them, and otherwise all that have too few for a verdict. A run has the number of its first dispatch.
 */
function sampledRuns(file: Source, siblings: readonly Source[] = []): Run[] {
  const byDispatch = groupBy(readCsv(file, rowSchema), ({ Dispatch_Id }) => Dispatch_Id);
  if (byDispatch.size === 0) throw new DiagError("empty_file", `${file.path}: holds no samples`);
  const { kernels, warnings } = kernelsByDispatch(siblings, file.name.replace(SAMPLES_NAME, ""));
  const groups = groupBy(
    [...byDispatch].sort(([a], [b]) => a - b),
    ([dispatch, { length }]) => kernels.get(dispatch) ?? (length >= ENOUGH_SAMPLES ? dispatch : undefined),
  );
  return [...groups].map(([kernel, dispatches]) => ({
    ...runOf(file, at(dispatches, 0)[0]),
    open: async () =>
      open(
        file,
        dispatches.map(([, samples]) => samples),
        typeof kernel === "string" ? kernel : undefined,
        warnings,
      ),
  }));
}

function open(
  file: Source,
  dispatches: readonly Sample[][],
  kernel: string | undefined,
  warnings: readonly Warning[],
): Capture {
  const groups = groupBy(dispatches.flat(), (sample) => `${sample.Instruction}\n${sample.Instruction_Comment}`);
  const rows = [...groups.values()].map((same, index) => {
    const { Instruction, Instruction_Comment, Stall_Reason } = at(same, 0);
    const place = [index + 1, Instruction_Comment, 1, index * ROW_DISTANCE];
    return [Instruction, 0, ...place, same.length, 0, 0, 0, Stall_Reason === undefined ? null : countReasons(same)];
  });
  const label = kernel === undefined ? [] : [[`; ${kernel}`, 0, 0, kernel, 1, 0, 0, 0, 0, 0]];
  const document = new Map<string, JsonValue>([
    ["code", [...label, ...rows]],
    ["header", HEADER],
  ]);
  const message = `This sums ${count(dispatches.length, "dispatch", "dispatches")} with too few samples each, which may be of several kernels. Capture with --kernel-trace too, and give the folder, to have them told apart.`;
  return {
    code: new CodeIndex(toCodeDocument(document, file.path)),
    target: "an unknown GPU",
    isSampled: true,
    async read(sink) {
      for (const warning of warnings) sink(warningBatch(warning.code, warning.message));
      if (kernel === undefined && dispatches.length > 1) sink(warningBatch("several_kernels", message));
    },
  };
}

function countReasons(samples: readonly Sample[]): number[] {
  const stalled = samples.filter(({ Wave_Issued_Instruction }) => Wave_Issued_Instruction === "0");
  const byReason = groupBy(stalled, ({ Stall_Reason = "" }) => Stall_Reason.replace(/^.*_REASON_/, ""));
  return STALL_REASONS.map(([written]) => byReason.get(written)?.length ?? 0);
}
