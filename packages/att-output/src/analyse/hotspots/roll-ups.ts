// Every hit and cycle is in exactly one entry of each roll-up, so all have the same total.
import { groupBy } from "@diag/stats";
import { heirsOfEnds } from "../../model/program-ends.ts";
import type { Cost, InstructionReport, LoopReport, RunReport } from "../../model/report.ts";
import { type FrameChoice, pickFrame } from "../../model/source-chain.ts";
import type { Measurement } from "../capture/measure-run.ts";
import { ratio, sumOf } from "../statistics.ts";
import type { Loop } from "./loops.ts";

export function costOf(instructions: readonly Cost[]): Cost {
  const sum = (field: keyof Cost): number => sumOf(instructions, (instruction) => instruction[field]);
  return {
    hits: sum("hits"),
    latency: sum("latency"),
    stall: sum("stall"),
    idle: sum("idle"),
    hidden: sum("hidden"),
    exposed: sum("exposed"),
    blamed: sum("blamed"),
    samples: sum("samples"),
  };
}

/** A run has either samples or cycles, so one order serves both. */
export function ranked<T extends Cost>(entries: readonly T[]): T[] {
  return entries.toSorted((a, b) => b.samples - a.samples || b.exposed - a.exposed);
}

/** `s_endpgm` comes last: nothing about it can be made faster. */
export function endsLast(instructions: readonly InstructionReport[]): InstructionReport[] {
  return instructions.toSorted((a, b) => Number(a.category === "end") - Number(b.category === "end"));
}

/** For the roll-ups: an `s_endpgm` keeps its hits, and its cost counts in the source line and category of its store. */
export function withEndsMoved(inOrder: readonly InstructionReport[]): InstructionReport[] {
  const heirs = heirsOfEnds(inOrder);
  return inOrder.flatMap((instruction) => {
    const heir = heirs.get(instruction);
    if (!heir) return [instruction];
    return [
      { ...instruction, ...costOf([]), hits: instruction.hits },
      { ...instruction, source: heir.source, category: heir.category, hits: 0 },
    ];
  });
}

export function bySourceLine(instructions: readonly InstructionReport[], frame: FrameChoice): RunReport["sourceLines"] {
  const groups = [...groupBy(instructions, ({ source }) => pickFrame(source, frame))];
  return ranked(
    groups.map(([source, group]) => ({ source, ...costOf(group), charged: sumOf(group, (i) => i.charged) })),
  );
}

export function byCategory(instructions: readonly InstructionReport[]): RunReport["categories"] {
  const groups = [...groupBy(instructions, ({ category }) => category)];
  return ranked(groups.map(([category, group]) => ({ category, ...costOf(group) })));
}

/** Also tells each instruction its innermost loop. `loops` has inner ones first. */
export function byLoop(
  loops: readonly Loop[],
  byRow: ReadonlyMap<number, InstructionReport>,
  { log, lines }: Measurement,
  frame: FrameChoice,
): LoopReport[] {
  const innermost = new Map<number, number>();
  const parents = new Map(loops.flatMap(({ header, inner }) => inner.map((loop) => [loop, lines.of(header)] as const)));
  const withInner = new Map<Loop, { last: number; exposed: number }>();
  const described = loops.map((loop) => {
    const { header, rows, inner, repeats } = loop;
    const [line, parent] = [lines.of(header), parents.get(loop) ?? null];
    for (const row of rows) innermost.set(row, line);
    const parts = [
      ...rows.map((row) => ({ last: row, exposed: byRow.get(row)?.exposed ?? 0 })),
      ...inner.flatMap((nested) => withInner.get(nested) ?? []),
    ];
    const last = parts.reduce((most, part) => Math.max(most, part.last), header);
    const exposed = sumOf(parts, (part) => part.exposed);
    withInner.set(loop, { last, exposed });
    const trips = log.counters.of(header).hits;
    const entries = Math.max(trips - repeats, 0);
    return {
      line,
      lastLine: lines.of(last),
      parent,
      // The closing branch usually carries the line of the loop statement.
      source: pickFrame(log.code.rows[last]?.source ?? null, frame),
      entries,
      trips,
      tripsPerEntry: ratio(trips, entries),
      exposedWithInner: exposed,
    };
  });
  for (const [row, instruction] of byRow) instruction.loop = innermost.get(row) ?? null;

  const groups = groupBy(byRow.values(), ({ loop }) => loop);
  const outside = costOf(groups.get(null) ?? []);
  const noLoop = { line: null, lastLine: null, parent: null, source: "", entries: 0, trips: 0, tripsPerEntry: 0 };
  return ranked([
    ...described.map((loop) => ({ ...loop, ...costOf(groups.get(loop.line) ?? []) })),
    ...(groups.has(null) ? [{ ...noLoop, exposedWithInner: outside.exposed, ...outside }] : []),
  ]);
}
