// rocprofv3's stats_*.csv: the totals of each instruction, with no waves behind them.
// Source: https://rocm.docs.amd.com/projects/rocprofiler-sdk/en/latest/how-to/using-thread-trace.html#stats-csv
import { DiagError } from "@diag/calls";
import type { Source } from "@diag/io";
import * as z from "zod";
import { CodeIndex } from "../../model/code-index.ts";
import { classify } from "../../model/isa.ts";
import { warningBatch } from "../../model/records.ts";
import type { Capture, Run } from "../../model/run.ts";
import { int64Schema, toCodeDocument } from "../code/code-document.ts";
import { inNumberOrder } from "../contents.ts";
import type { RunFormat } from "../reading.ts";
import { countCell, namesColumns, readCsv } from "./read-csv.ts";

const STATS_NAME = /^stats_.*\.csv$/i;

const rowSchema = z.object({
  CodeObj: int64Schema,
  Vaddr: int64Schema,
  Instruction: z.string(),
  Hitcount: countCell,
  Latency: countCell,
  Stall: countCell.default(0),
  Idle: countCell.default(0),
  Source: z.string().default(""),
});

export const STATS_FILE: RunFormat = {
  name: "a stats CSV of rocprofv3",
  recognise: ({ kind, text }) => kind === "file" && namesColumns(text, ["CodeObj", "Vaddr", "Hitcount"]),
  runsOf(file, { takesTotals }) {
    if (takesTotals) return [statsRun(file)];
    throw new DiagError("wrong_format", `${file.path}: a stats CSV holds no waves, so only \`report\` reads it`);
  },
  // Beside folders, it only repeats what they hold.
  runsIn: ({ files, hasFolders }, { takesTotals }) =>
    takesTotals && !hasFolders
      ? inNumberOrder(
          files.filter(({ name }) => STATS_NAME.test(name)),
          ({ name }) => name,
        ).map(statsRun)
      : [],
};

function statsRun(file: Source): Run {
  const { name, path } = file;
  const dispatch = Number(/(\d{1,15})\.csv$/i.exec(name)?.[1] ?? 1);
  return { name, kind: "stats", path, folder: undefined, dispatch, origin: "", open: async () => open(file) };
}

function open(file: Source): Capture {
  const code = readCsv(file, rowSchema).map((row, line) => [
    ...[row.Instruction, 0, line, row.Source, row.CodeObj, row.Vaddr],
    ...[row.Hitcount, row.Latency, row.Stall, row.Idle],
  ]);
  const message = `${file.path} holds only totals. Give the ui_output directory or the raw traces for a verdict.`;
  return {
    code: new CodeIndex(toCodeDocument(new Map([["code", code]]), file.path)),
    target: "an unknown GPU",
    hasOnlyTotals: true,
    async read(sink) {
      sink(warningBatch("no_waves", message));
      if (code.some(([isa]) => classify(String(isa)) === "end")) return;
      sink(warningBatch("truncated", `${file.path} has no s_endpgm, so it lists only part of the kernel.`));
    },
  };
}
