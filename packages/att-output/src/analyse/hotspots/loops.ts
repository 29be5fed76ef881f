// Natural loops of the code that ran. A backward branch alone is no loop: compilers also put rare blocks out of
// line, which then jump back. So an edge closes a loop only if a depth-first search is still inside its target.

import { groupBy } from "@diag/stats";
import type { CodeIndex } from "../../model/code-index.ts";
import { buildControlFlow, NOWHERE } from "../../model/control-flow.ts";
import type { RowCounters } from "../capture/row-counters.ts";

export interface Loop {
  /** The row at which each trip starts. */
  readonly header: number;
  /** Without the rows of the loops inside it. */
  readonly rows: readonly number[];
  readonly inner: readonly Loop[];
  /** How often the waves came back to the header from inside. */
  readonly repeats: number;
}

interface Edge {
  readonly from: number;
  readonly to: number;
  readonly times: number;
}

/** Inner loops come first. Each then stands as its header alone, so that no depth of nesting repeats work. */
export function findLoops(code: CodeIndex, counters: RowCounters, ran: ReadonlySet<number>): Loop[] {
  const edges = edgesBetween(code, counters, ran);
  const { backEdges, entered, left } = search(
    ran,
    groupBy(edges, (edge) => edge.from),
  );
  const incoming = groupBy(edges, (edge) => edge.to);
  const loops = new Map<number, Loop>();
  const enclosing = new Map<number, number>();
  const enteredAt = (row: number): number => entered.get(row) ?? 0;
  const closingByHeader = [...groupBy(backEdges, (edge) => edge.to)].sort(([a], [b]) => enteredAt(b) - enteredAt(a));
  for (const [header, closing] of closingByHeader) {
    const isInside = (row: number): boolean =>
      enteredAt(row) > enteredAt(header) && enteredAt(row) <= (left.get(header) ?? 0);
    const members = new Set([header, ...closing.map(({ from }) => outermost(enclosing, from))]);
    for (const row of members) {
      if (row === header) continue;
      for (const { from } of incoming.get(row) ?? []) if (isInside(from)) members.add(outermost(enclosing, from));
    }
    for (const row of members) if (row !== header) enclosing.set(row, header);
    loops.set(header, {
      header,
      rows: [...members].filter((row) => !loops.has(row)),
      inner: [...members].flatMap((row) => loops.get(row) ?? []),
      repeats: closing.reduce((sum, { times }) => sum + times, 0),
    });
  }
  return [...loops.values()];
}

/** The header of the outermost loop so far that holds the row, or else the row. Shortens the way for the next call. */
function outermost(enclosing: Map<number, number>, row: number): number {
  const way = [row];
  for (let outer = enclosing.get(row); outer !== undefined; outer = enclosing.get(outer)) way.push(outer);
  const found = way.pop() ?? row;
  for (const passed of way) enclosing.set(passed, found);
  return found;
}

function edgesBetween(code: CodeIndex, counters: RowCounters, ran: ReadonlySet<number>): Edge[] {
  const { classes, next, target } = buildControlFlow(code);
  // PC samples hit only some of the rows on a path, so every instruction is a node, and counts only prune the edges.
  const isTraced = [...ran].some((row) => counters.of(row).hits > 0);
  return code.rows.flatMap(({ isa }, from) => {
    if (classes[from] === "silent" || classes[from] === "end" || (isTraced && !ran.has(from))) return [];
    const { hits, taken } = counters.of(from);
    const onward = { from, to: isa.startsWith("s_branch") ? NOWHERE : (next[from] ?? NOWHERE), times: hits - taken };
    const jump = { from, to: target[from] ?? NOWHERE, times: taken };
    return [onward, jump].filter(({ to }) => to !== NOWHERE && (!isTraced || ran.has(to)));
  });
}

/** A row's descendants are those whose number in `entered` is above its own, and at most its number in `left`. */
function search(roots: Iterable<number>, outgoing: ReadonlyMap<number, readonly Edge[]>) {
  const entered = new Map<number, number>();
  const left = new Map<number, number>();
  const backEdges: Edge[] = [];
  const stack: { row: number; edges: Edge[] }[] = [];
  const enter = (row: number): void => {
    entered.set(row, entered.size + 1);
    stack.push({ row, edges: [...(outgoing.get(row) ?? [])] });
  };
  for (const root of roots) {
    if (!entered.has(root)) enter(root);
    for (let top = stack.at(-1); top !== undefined; top = stack.at(-1)) {
      const edge = top.edges.shift();
      if (edge === undefined) left.set(stack.pop()?.row ?? NOWHERE, entered.size);
      else if (!entered.has(edge.to)) enter(edge.to);
      else if (!left.has(edge.to)) backEdges.push(edge);
    }
  }
  return { backEdges, entered, left };
}
