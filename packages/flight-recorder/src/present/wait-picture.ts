import { type Html, html } from "@diag/page";
import { distinctAscending, groupBy } from "@diag/stats";
import { count, shorten } from "@diag/terminal";
import type { ChainLink } from "../model/analysis-schema.ts";
import { nameRanks } from "../model/wording.ts";
import { type MergedLink, mergeChain } from "./merge-chain.ts";

const BOX_WIDTH = 260;
const BOX_HEIGHT = 64;
const GAP_X = 44;
const GAP_Y = 12;
const MAX_COLUMNS = 5;
const MAX_BOXES_PER_COLUMN = 6;
const MAX_CHARACTERS = 36;

interface Box {
  readonly x: number;
  readonly y: number;
  readonly ranks: readonly number[];
  readonly awaited: readonly number[];
  readonly caption: string;
}

/** The wait chain from left to right: the ranks at its root, then those that wait for them, and so on. */
export function waitPicture(
  root: { ranks: readonly number[]; role: "culprit" | "suspect"; caption: string },
  chain: readonly ChainLink[],
): Html {
  const byDepth = groupBy(mergeChain(chain), ({ depth }) => Math.min(depth, MAX_COLUMNS));
  const links = [...byDepth].map(([depth, column]) => fold(column, depth === MAX_COLUMNS ? 1 : MAX_BOXES_PER_COLUMN));
  const height = Math.max(1, ...links.map(({ length }) => length)) * (BOX_HEIGHT + GAP_Y);
  const place = (column: number, row: number, rows: number): { x: number; y: number } => ({
    x: 2 + column * (BOX_WIDTH + GAP_X),
    y: (height - rows * (BOX_HEIGHT + GAP_Y) + GAP_Y) / 2 + row * (BOX_HEIGHT + GAP_Y),
  });
  const columns: Box[][] = [
    [{ ...place(0, 0, 1), ranks: root.ranks, awaited: [], caption: root.caption }],
    ...links.map((column, index) =>
      column.map(({ waitingRanks, awaitedRanks, what }, row) => ({
        ...place(index + 1, row, column.length),
        ranks: waitingRanks,
        awaited: awaitedRanks,
        caption: `in ${what}`,
      })),
    ),
  ];
  const arrows = columns.flatMap((column, index) =>
    column.flatMap((box) => {
      const awaited = new Set(box.awaited);
      return (columns[index - 1] ?? [])
        .filter(({ ranks }) => ranks.some((rank) => awaited.has(rank)))
        .map((target) => arrow(box, target));
    }),
  );
  const boxes = columns.flatMap((column, index) =>
    column.map((box) => drawBox(box, index === 0 ? root.role : "waiting")),
  );
  const lines = columns.flat().map(({ ranks, caption }) => `${nameRanks(ranks)}: ${caption}`);
  const width = columns.length * (BOX_WIDTH + GAP_X) - GAP_X + 4;
  return html`<div class="scroll" tabindex="0"><svg class="wait-picture" width="${width}" height="${height}" role="group" aria-label="Who waits for whom">${arrows}${boxes}</svg></div>
${lines.length > 1 && html`<details><summary>The chain as text</summary><pre tabindex="0">${lines.join("\n")}</pre></details>`}`;
}

function fold(links: readonly MergedLink[], most: number): MergedLink[] {
  if (links.length <= most) return [...links];
  const rest = links.slice(most - 1);
  const folded = {
    depth: 0,
    waitingRanks: distinctAscending(rest.flatMap(({ waitingRanks }) => waitingRanks)),
    awaitedRanks: rest.flatMap(({ awaitedRanks }) => awaitedRanks),
    what: count(rest.length, "more operation"),
  };
  return [...links.slice(0, most - 1), folded];
}

function arrow(from: Box, to: Box): Html {
  const [fromY, toX, toY] = [from.y + BOX_HEIGHT / 2, to.x + BOX_WIDTH + 2, to.y + BOX_HEIGHT / 2];
  const middle = (from.x + toX + 8) / 2;
  return html`<path class="arrow" d="M${from.x} ${fromY}C${middle} ${fromY} ${middle} ${toY} ${toX + 8} ${toY}"/><path class="arrowhead" d="M${toX} ${toY}l9 -5v10z"/>`;
}

function drawBox({ x, y, ranks, caption }: Box, role: string): Html {
  const named = nameRanks(ranks);
  const title = named.length > MAX_CHARACTERS - 4 ? count(ranks.length, "rank") : named;
  const breakAt =
    caption.length > MAX_CHARACTERS ? caption.lastIndexOf(" ", MAX_CHARACTERS) + 1 || MAX_CHARACTERS : caption.length;
  const lines = [caption.slice(0, breakAt), caption.slice(breakAt)].map(
    (line, index) =>
      html`<text class="caption" x="${x + 10}" y="${y + 38 + 16 * index}">${shorten(line, MAX_CHARACTERS - 2 * index)}</text>`,
  );
  return html`<g class="${role}" data-rank="${ranks[0]}"><title>${named} ${caption}</title><rect x="${x}" y="${y}" width="${BOX_WIDTH}" height="${BOX_HEIGHT}" rx="7"/><text class="name" x="${x + 10}" y="${y + 20}">${title}</text>${lines}</g>`;
}
