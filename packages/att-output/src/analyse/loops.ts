// Natural loops of the code that ran. A backward branch alone is no loop: compilers also put rare blocks out of
// line, which then jump back. So an edge closes a loop only if a depth-first search is still inside its target.

import { groupBy } from "@diag/collections";
import type { CodeIndex } from "../model/code-index.ts";
import { buildControlFlow, NOWHERE } from "../model/control-flow.ts";
import type { RowCounters } from "./row-counters.ts";

export interface Loop {
  /** The row at which each trip starts. */
  readonly header: number;
  readonly rows: ReadonlySet<number>;
  /** How often the waves came back to the header from inside. */
  readonly repeats: number;
}

interface Edge {
  readonly from: number;
  readonly to: number;
  readonly times: number;
}

/** Outer loops come before those inside them. */
export function findLoops(code: CodeIndex, counters: RowCounters, ran: ReadonlySet<number>): Loop[] {
  const edges = edgesBetween(code, counters, ran);
  const { backEdges, entered, left } = search(
    ran,
    groupBy(edges, (edge) => edge.from),
  );
  const incoming = groupBy(edges, (edge) => edge.to);
  const loops = [...groupBy(backEdges, (edge) => edge.to)].map(([header, closing]): Loop => {
    const [first = 0, last = 0] = [entered.get(header), left.get(header)];
    const isInside = (row: number): boolean => (entered.get(row) ?? 0) > first && (entered.get(row) ?? 0) <= last;
    const rows = new Set([header, ...closing.map(({ from }) => from)]);
    for (const row of rows) {
      if (row !== header) for (const { from } of incoming.get(row) ?? []) if (isInside(from)) rows.add(from);
    }
    return { header, rows, repeats: closing.reduce((sum, { times }) => sum + times, 0) };
  });
  return loops.sort((a, b) => b.rows.size - a.rows.size);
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
