// The tables of a report as plain cells, for the terminal and the page alike.
import type { Column } from "@diag/terminal";
import { percent, whole } from "../model/number-text.ts";
import type { Cost, InstructionReport, RunReport } from "../model/report.ts";
import { pickFrame, shortFrame } from "../model/source-chain.ts";

export type Grouping = "instruction" | "source" | "loop" | "category";

export interface TextTable {
  readonly title: string;
  readonly columns: readonly Column[];
  readonly rows: readonly (readonly string[])[];
  /** The line of code that each row leads to, if any. */
  readonly lines?: readonly (number | null)[];
}

export const numberColumn = (title: string): Column => ({ title, align: "right" });

export function hotspotTable(run: RunReport, by: Grouping, top: number): TextTable {
  const { rankedBy } = run;
  const rankColumns = [numberColumn(rankedBy), numberColumn("share")];
  const rank = (cost: Cost): string[] => [whole(cost[rankedBy]), percent(cost[rankedBy], run.cost[rankedBy])];
  const isTimed = rankedBy !== "samples";
  const timed = <T>(...cells: T[]): T[] => (isTimed ? cells : []);
  if (by === "instruction") {
    const shown = run.instructions.filter(({ category }) => category !== "end").slice(0, top);
    const noteOn = instructionNotes(run);
    return {
      title: "Hottest instructions",
      columns: [
        ...rankColumns,
        ...timed(numberColumn("hits")),
        numberColumn("line"),
        { title: "instruction", maxWidth: 36 },
        { title: "source" },
        { title: isTimed ? "waits for" : "stalled by", maxWidth: 30 },
      ],
      rows: shown.map((i) => [
        ...rank(i),
        ...timed(whole(i.hits)),
        String(i.line),
        i.isa,
        shortSource(i.source, run),
        noteOn(i),
      ]),
      lines: shown.map(({ line }) => line),
    };
  }
  if (by === "source") {
    const coldestFirst = run.instructions.toSorted((a, b) => a.blamed + a.samples - b.blamed - b.samples);
    const hottest = new Map(coldestFirst.map(({ source, line }) => [pickFrame(source, run.frame), line]));
    return {
      title: "Hottest source lines",
      columns: [...rankColumns, ...timed(numberColumn("charged")), { title: "source" }],
      rows: run.sourceLines
        .slice(0, top)
        .map((s) => [...rank(s), ...timed(whole(s.charged)), shortFrame(s.source) || "(no source)"]),
      lines: run.sourceLines.slice(0, top).map(({ source }) => hottest.get(source) ?? null),
    };
  }
  if (by === "loop") {
    const shown = run.loops.slice(0, top);
    return {
      title: "Hottest loops, without the loops inside them",
      columns: [...rankColumns, ...timed(numberColumn("trips per entry")), { title: "lines" }, { title: "source" }],
      rows: shown.map((loop) => [
        ...rank(loop),
        ...timed(loop.line === null ? "" : loop.tripsPerEntry.toFixed(1)),
        loop.line === null ? "outside loops" : `${loop.line}-${loop.lastLine}`,
        shortFrame(loop.source),
      ]),
      lines: shown.map(({ line }) => line),
    };
  }
  return {
    title: "By category",
    columns: [...rankColumns, ...timed(numberColumn("hits"), numberColumn("stall")), { title: "category" }],
    rows: run.categories
      .filter(({ category }) => category !== "end")
      .slice(0, top)
      .map((c) => [...rank(c), ...timed(whole(c.hits), whole(c.stall)), c.category]),
  };
}

export function unmatchedTable({ unmatchedCategories }: RunReport): TextTable {
  return {
    title: "Instructions that are unmatched to code",
    columns: [numberColumn("exposed"), numberColumn("hits"), { title: "category" }],
    rows: unmatchedCategories.map(({ exposed, hits, category }) => [whole(exposed), whole(hits), category]),
  };
}

function shortSource(source: string, { frame }: RunReport): string {
  return shortFrame(pickFrame(source, frame));
}

function instructionNotes({ instructions, waits }: RunReport): (instruction: InstructionReport) => string {
  const isaByLine = new Map(instructions.map(({ line, isa }) => [line, isa]));
  const waitByLine = new Map(waits.map((wait) => [wait.line, wait]));
  return ({ line, stallReasons = {} }) => {
    const [first, ...others] = waitByLine.get(line)?.operations ?? [];
    if (!first) return Object.entries(stallReasons).sort(([, a], [, b]) => b - a)[0]?.[0] ?? "";
    return `${first.line} ${isaByLine.get(first.line)?.split(" ")[0]}${others.length > 0 ? ` +${others.length}` : ""}`;
  };
}
