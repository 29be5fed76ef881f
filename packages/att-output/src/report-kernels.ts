// With --att-consecutive-kernels, one trace holds several kernels. A verdict on their sum would fit none of them.
import { sumOf } from "./analyse/statistics.ts";
import type { Request } from "./find-runs.ts";
import type { CodeIndex } from "./model/code-index.ts";
import { COLUMNS, createTable, type Sink } from "./model/records.ts";
import type { AnalysedRun, RunReport } from "./model/report.ts";
import type { Run } from "./model/run.ts";
import { type AnalysisSettings, reportRun } from "./report-run.ts";

/** A report for each kernel of the run that the request chooses, or their sum where waves cannot be told apart. */
export async function reportKernels(run: Run, request: Request, settings: AnalysisSettings): Promise<AnalysedRun[]> {
  const whole = await reportRun(run, request, settings);
  const { kernels, totals } = whole.report;
  if (kernels.length < 2 || totals.waves === 0) return [whole];
  const parts: AnalysedRun[] = [];
  for (const symbol of kernels) parts.push(await reportRun(narrowed(run, symbol), request, settings));
  if (sumOf(parts, ({ report }) => report.totals.waves) !== totals.waves) return [whole];
  // The last waves of the kernel before are often in a trace, with no instructions.
  const traced = parts.filter(({ report }) => report.totals.waves > 0);
  if (traced.length < 2 && request.kernel === undefined) return [whole];
  return parts.filter(({ report }) => isChosen(report, request));
}

/** The one kernel that the request chooses, or else the sum of all. */
export async function reportChosenKernel(run: Run, request: Request, settings: AnalysisSettings): Promise<AnalysedRun> {
  const [only, another] = request.kernel === undefined ? [] : await reportKernels(run, request, settings);
  return only && !another ? only : reportRun(run, request, settings);
}

function isChosen({ kernels, demangledKernels = [] }: RunReport, { kernel = "" }: Request): boolean {
  return [...kernels, ...demangledKernels].some((name) => name.search(kernel) >= 0);
}

function narrowed(run: Run, symbol: string): Run {
  return {
    ...run,
    async open(task) {
      const capture = await run.open(task);
      return { ...capture, read: (sink, options) => capture.read(onlyKernel(symbol, capture.code, sink), options) };
    },
  };
}

/** A wave belongs to the function of its first instruction, and an end to the start before it in the same slot. */
function onlyKernel(symbol: string, code: CodeIndex, sink: Sink): Sink {
  const column = COLUMNS.occupancy;
  const running = new Set<string>();
  let se = 0;
  return (batch) => {
    if (batch.kind === "engine") se = batch.se;
    if (batch.kind === "wave") {
      const first = batch.wave.length > 0 ? code.rows[batch.wave.row[0] ?? -1] : undefined;
      if (first && code.symbolAt(first.pc) === symbol) sink(batch);
    } else if (batch.kind === "rows" && batch.of === "occupancy") {
      const { table } = batch;
      const kept = createTable("occupancy");
      for (let row = 0; row < table.length; row++) {
        const slot = [se, ...[column.cu, column.simd, column.slot].map((at) => table.get(row, at))].join();
        const pc = { codeObjectId: table.exact(row, column.codeObjectId), address: table.exact(row, column.address) };
        const isStart = table.get(row, column.start) !== 0;
        if (isStart ? code.symbolAt(pc) !== symbol : !running.delete(slot)) continue;
        if (isStart) running.add(slot);
        kept.push(Object.values(column).map((at) => table.exact(row, at)));
      }
      sink({ ...batch, table: kept });
    } else sink(batch);
  };
}
