// rocprofv3's *_pc_sampling_*.csv: a row for each sample, with the instruction's text and source but not its address.
// Source: https://rocm.docs.amd.com/projects/rocprofiler-sdk/en/latest/how-to/using-pc-sampling.html
import { DiagError } from "@diag/calls";
import type { Source } from "@diag/io";
import { at, groupBy } from "@diag/stats";
import * as z from "zod";
import { CodeIndex } from "../../model/code-index.ts";
import type { Capture, Run } from "../../model/run.ts";
import { toCodeDocument } from "../code/code-document.ts";
import type { RunFormat } from "../reading.ts";
import { countCell, readCsv } from "./read-csv.ts";

const SAMPLES_NAME = /pc_sampling_\w+\.csv$/i;
// Further than any branch reaches, so that the made-up addresses form no loops.
const ROW_DISTANCE = 2 ** 20;

const rowSchema = z.object({ Dispatch_Id: countCell, Instruction: z.string(), Instruction_Comment: z.string() });

export const SAMPLES_FILE: RunFormat = {
  name: "a PC sampling CSV of rocprofv3",
  recognise: ({ kind, text }) => kind === "file" && /^"?Sample_Timestamp"?,.*Instruction_Comment/.test(text),
  runsOf(file, { takesTotals }) {
    if (takesTotals) return sampledRuns(file);
    throw new DiagError("wrong_format", `${file.path}: PC samples hold no waves, so only \`report\` reads them`);
  },
  runsIn: ({ files, hasFolders }, { takesTotals }) =>
    takesTotals && !hasFolders ? files.filter(({ name }) => SAMPLES_NAME.test(name)).flatMap(runsOrFault) : [],
};

/** In a folder, a damaged file is a run that cannot be read, and does not cost the others. */
function runsOrFault(file: Source): Run[] {
  try {
    return sampledRuns(file);
  } catch (error) {
    return [{ ...runOf(file, 0), name: file.name, open: () => Promise.reject(error) }];
  }
}

function runOf({ name, path }: Source, dispatch: number): Omit<Run, "open"> {
  return { name: `${name}:${dispatch}`, kind: "samples", path, folder: undefined, dispatch, origin: "" };
}

function sampledRuns(file: Source): Run[] {
  const byDispatch = groupBy(readCsv(file, rowSchema), ({ Dispatch_Id }) => Dispatch_Id);
  if (byDispatch.size === 0) throw new DiagError("empty_file", `${file.path}: holds no samples`);
  return [...byDispatch]
    .sort(([a], [b]) => a - b)
    .map(([dispatch, samples]) => ({ ...runOf(file, dispatch), open: async () => open(file, samples) }));
}

function open(file: Source, samples: readonly z.infer<typeof rowSchema>[]): Capture {
  const groups = groupBy(samples, (sample) => `${sample.Instruction}\n${sample.Instruction_Comment}`);
  const code = [...groups.values()].map((same, index) => {
    const { Instruction, Instruction_Comment } = at(same, 0);
    return [Instruction, 0, index + 1, Instruction_Comment, 1, index * ROW_DISTANCE, same.length, 0, 0, 0];
  });
  return {
    code: new CodeIndex(toCodeDocument(new Map([["code", code]]), file.path)),
    target: "an unknown GPU",
    isSampled: true,
    read: async () => undefined,
  };
}
