// What rocprofv3's --kernel-trace and --pmc write beside a trace: a row for each dispatch, or each of its counters.
// Source: https://github.com/ROCm/rocm-systems/blob/develop/projects/rocprofiler-sdk/source/lib/output/generateCSV.cpp
import type { Warning } from "@diag/calls";
import type { Folder, Source } from "@diag/io";
import { groupBy } from "@diag/stats";
import * as z from "zod";
import type { Launch } from "../../model/resources.ts";
import type { Run } from "../../model/run.ts";
import { contentsOf } from "../contents.ts";
import { asDamage } from "../damage.ts";
import { countCell, numberCell, readCsv } from "./read-csv.ts";

const FILE_NAME = /(kernel_trace|counter_collection)\.csv$/i;

const size = countCell.optional();
const timestamp = z
  .string()
  .regex(/^\d{1,20}$/)
  .transform(BigInt)
  .optional();
const rowSchema = z.object({
  Dispatch_Id: countCell,
  Kernel_Name: z.string().min(1),
  Start_Timestamp: timestamp,
  End_Timestamp: timestamp,
  LDS_Block_Size: size,
  Group_Segment_Size: size,
  Workgroup_Size: size,
  Workgroup_Size_X: size,
  Workgroup_Size_Y: size,
  Workgroup_Size_Z: size,
  Grid_Size: size,
  Grid_Size_X: size,
  Grid_Size_Y: size,
  Grid_Size_Z: size,
  Counter_Name: z.string().optional(),
  Counter_Value: numberCell.optional(),
});

type Row = z.infer<typeof rowSchema> & { readonly process: string };

interface DispatchRows {
  readonly rows: ReadonlyMap<number, readonly Row[]>;
  readonly warnings: readonly Warning[];
}

// Hundreds of runs share a folder.
const rowsByFolder = new WeakMap<Folder, DispatchRows>();

/** A row must have the run's dispatch number and one of its kernel's `names`, since it may be of another program run. */
export function findLaunch(run: Run, names: readonly string[], warn: (warning: Warning) => void): Launch | undefined {
  const folders = new Set(
    [run, run.twin].flatMap((copy) => (copy?.kind === "viewer" ? copy.parent : copy?.folder) ?? []),
  );
  const found = [...folders].map(rowsIn);
  for (const warning of found.flatMap(({ warnings }) => warnings)) warn(warning);
  const matching = found
    .flatMap(({ rows }) => rows.get(run.dispatch) ?? [])
    .filter(({ Kernel_Name }) => names.includes(Kernel_Name.replace(/\.kd$/, "")));
  const byProcess = groupBy(matching, ({ process }) => process);
  const { origin = "" } = [run, run.twin].find((copy) => copy?.kind === "raw") ?? {};
  const rows = byProcess.size > 1 ? byProcess.get(origin.replace(/\d*$/, "")) : matching;
  if (!rows)
    warn({ code: "csv_unused", message: "The CSV files of several processes list this dispatch, so none was used." });
  return rows && describeLaunch(rows);
}

/** The names in the kernel trace of a process. One that cannot be read gives none, and a warning. */
export function kernelsByDispatch(
  files: readonly Source[],
  process: string,
): { kernels: Map<number, string>; warnings: Warning[] } {
  const warnings: Warning[] = [];
  const traces = files.filter(({ name }) => name.toLowerCase() === `${process}kernel_trace.csv`.toLowerCase());
  const rows = traces.flatMap((file) => readRows(file, warnings));
  return { kernels: new Map(rows.map((row) => [row.Dispatch_Id, row.Kernel_Name])), warnings };
}

export function readDispatches(file: Source): z.infer<typeof rowSchema>[] {
  return readCsv(file, rowSchema);
}

function readRows(file: Source, warnings: Warning[]): Row[] {
  try {
    return readDispatches(file).map((row) => ({ ...row, process: file.name.replace(FILE_NAME, "") }));
  } catch (error) {
    warnings.push(asDamage(error, "It was not used", "csv_unused"));
    return [];
  }
}

function describeLaunch(rows: readonly Row[]): Launch | undefined {
  const row = rows.find(({ Counter_Name }) => Counter_Name === undefined) ?? rows[0];
  if (!row) return undefined;
  const volumeOf = (name: "Grid_Size" | "Workgroup_Size"): number | null =>
    row[name] ?? ((row[`${name}_X`] ?? 0) * (row[`${name}_Y`] ?? 1) * (row[`${name}_Z`] ?? 1) || null);
  const counters = new Map<string, number>();
  for (const { Counter_Name: name, Counter_Value: value = 0 } of rows) {
    if (name !== undefined) counters.set(name, (counters.get(name) ?? 0) + value);
  }
  const { Start_Timestamp: start, End_Timestamp: end } = row;
  return {
    nanoseconds: start === undefined || end === undefined ? null : Number(end - start),
    gridSize: volumeOf("Grid_Size"),
    workgroupSize: volumeOf("Workgroup_Size"),
    ldsBytes: row.LDS_Block_Size ?? row.Group_Segment_Size ?? null,
    counters: Object.fromEntries(counters),
  };
}

function rowsIn(folder: Folder): DispatchRows {
  const known = rowsByFolder.get(folder);
  if (known) return known;
  const warnings: Warning[] = [];
  const files = contentsOf(folder).files.filter(({ name }) => FILE_NAME.test(name));
  const found = {
    rows: groupBy(
      files.flatMap((file) => readRows(file, warnings)),
      ({ Dispatch_Id }) => Dispatch_Id,
    ),
    warnings,
  };
  rowsByFolder.set(folder, found);
  return found;
}
