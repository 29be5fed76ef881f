// What a page holds of its runs, within a bounded size.
import { groupBy } from "@diag/stats";
import { count } from "@diag/terminal";
import type { CodeData, CodeRow, RunData, TimelineData } from "../../model/page-data.ts";
import { heirsOfEnds } from "../../model/program-ends.ts";
import { type RunReport, spanOf } from "../../model/report.ts";
import { parseFrame, pickFrame } from "../../model/source-chain.ts";
import { blameTable } from "../blame-table.ts";
import { keepLargest } from "./parts.ts";

const MAX_DATA_CHARACTERS = 20e6;
const MAX_ROWS = 30_000;
const MAX_UNRUN_ROWS = 12;
// As many as a counter of loads holds.
const MAX_OPERATIONS = 64;

type Charge = { readonly line: number; readonly charged: number };

export interface RunContent {
  readonly run: RunReport;
  readonly index: number;
  readonly data: RunData;
  /** What the page had no room for. */
  readonly leftOut: string[];
}

/** Every run gets its code before any gets its waves, and the longest runs are served first. */
export function contentOf(runs: readonly RunReport[]): RunContent[] {
  const contents = runs.map((run, index): RunContent => ({ run, index, data: {}, leftOut: [] }));
  const byNeed = contents.toSorted((a, b) => spanOf(b.run) - spanOf(a.run));
  let room = MAX_DATA_CHARACTERS;
  const fill = (what: string, partOf: (content: RunContent) => RunData | undefined): void => {
    for (const content of byNeed) {
      const part = partOf(content);
      // A page writes "<" as six characters.
      const size = part ? JSON.stringify(part).replaceAll("<", "\\u003c").length : 0;
      if (size > room) content.leftOut.push(what);
      else {
        Object.assign(content.data, part);
        room -= size;
      }
    }
  };
  fill("its instructions", codeOf);
  fill("its waves", ({ run }) => timelineOf(run));
  fill("its source text", ({ run: { pictures }, data }) =>
    data.code && pictures?.sources.length ? { sources: pictures.sources } : undefined,
  );
  return contents;
}

function codeOf({ run, leftOut }: RunContent): RunData | undefined {
  const listing = run.pictures?.listing ?? run.instructions.toSorted((a, b) => a.line - b.line);
  if (listing.length === 0) return undefined;
  const ran = new Map(run.instructions.map((instruction) => [instruction.line, instruction]));
  const { waits, charges } = waitsOf(run);
  let stretch = 0;
  const stretches = groupBy(listing, ({ line }) => (ran.has(line) ? -++stretch : stretch));
  const near = [...stretches.values()].flatMap((rows) => (rows.length > MAX_UNRUN_ROWS ? [] : rows));
  const shown = keepLargest(near, MAX_ROWS, ({ line }) => {
    const { exposed = -1, samples = 0 } = ran.get(line) ?? {};
    return exposed + (charges.get(line) ?? 0) + samples;
  });
  if (near.length < listing.length)
    leftOut.push(`${count(listing.length - near.length, "instruction")} that did not run`);
  if (shown.length < near.length) leftOut.push(`the ${count(near.length - shown.length, "cheapest instruction")}`);

  const places = run.sourceLines.flatMap(({ source, blamed, samples }) => {
    const frame = parseFrame(source);
    return frame ? [{ source, place: { ...frame, cost: Math.round(blamed + samples) } }] : [];
  });
  const placeIds = new Map(places.map(({ source }, id) => [source, id]));
  const chainIds = new Map([...new Set(shown.map(({ source }) => source))].map((source, id) => [source, id]));
  const rows = shown.map(({ line, isa, source }): CodeRow => {
    const [instruction, operations] = [ran.get(line), waits.get(line)];
    return {
      line,
      isa,
      chain: chainIds.get(source) ?? -1,
      ...(instruction && {
        category: instruction.category,
        cost: Math.round(instruction[run.rankedBy]),
        charged: Math.round(charges.get(line) ?? 0),
        ...(run.verdict.matrixIdle && { matrixIdle: Math.round(instruction.matrixIdle ?? 0) }),
        hits: instruction.hits,
      }),
      ...(operations && { waitsFor: operations.map(({ line, charged }) => [line, Math.round(charged)] as const) }),
    };
  });
  const code: CodeData = {
    unit: run.rankedBy,
    rows,
    chains: [...chainIds.keys()].map((text) => ({ text, place: placeIds.get(pickFrame(text, run.frame)) ?? -1 })),
    places: places.map(({ place }) => place),
    first: blameTable(run, 1).lines?.[0] ?? run.instructions[0]?.line,
  };
  return { code };
}

/** By line, what each wait waits for, and what each instruction is charged. As in `blamed`, `s_endpgm` is a wait too. */
function waitsOf(run: RunReport): { waits: Map<number, Charge[]>; charges: Map<number, number> } {
  const waits = new Map<number, Charge[]>(
    run.waits.map(({ line, operations }) => [line, operations.slice(0, MAX_OPERATIONS)]),
  );
  const charges = new Map(run.instructions.map(({ line, charged }) => [line, charged]));
  for (const [end, { line }] of heirsOfEnds(run.instructions.toSorted((a, b) => a.line - b.line))) {
    const charged = end.exposed - end.blamed;
    if (charged === 0) continue;
    waits.set(end.line, [{ line, charged }]);
    charges.set(line, (charges.get(line) ?? 0) + charged);
  }
  return { waits, charges };
}

function timelineOf({ pictures, shape }: RunReport): RunData | undefined {
  if (!pictures?.timeline.lanes.length) return undefined;
  const least = shape.stragglers.at(-1);
  const timeline: TimelineData = {
    lanes: pictures.timeline.lanes,
    occupancy: shape.occupancy,
    medianLife: shape.lifetime.median,
    stragglerLife: least && least.end - least.begin,
  };
  return { timeline };
}
