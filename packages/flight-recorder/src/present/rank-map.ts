import { type Html, html } from "@diag/page";
import { groupBy } from "@diag/stats";
import { formatRanges, listSome } from "@diag/terminal";
import type { Analysis } from "../model/analysis-schema.ts";
import { nameRanks } from "../model/wording.ts";

const LABEL_WIDTH = 56;
const MAP_WIDTH = 1100;
const LARGEST_CELL = 40;
const SMALLEST_NUMBERED_CELL = 30;
const MAX_RINGS = 64;

// A rank takes the first role that fits it.
const ROLES = {
  culprit: "Culprit",
  suspect: "Suspect",
  waiting: "Waiting",
  missing: "No dump",
  late: "Habitually late",
  clear: "Not waiting",
} as const;

type Role = keyof typeof ROLES;

/** A cell for each rank. Neighbours with the same role are one shape, so 10,000 ranks make a few hundred. */
export function rankMap(analysis: Analysis): Html {
  const { worldSize } = analysis;
  const roles = rolesOf(analysis);
  const hosts = new Map(analysis.hosts.flatMap(({ name, ranks }) => ranks.map((rank) => [rank, name] as const)));
  // A power of two, so that the columns line up with parallel groups.
  const perRow = Math.min(worldSize, Math.max(16, 2 ** Math.ceil(Math.log2(Math.sqrt(worldSize)))));
  const cell = Math.max(
    1,
    Math.min(LARGEST_CELL, Math.floor(MAP_WIDTH / perRow), Math.floor(MAP_WIDTH / 1.6 / Math.ceil(worldSize / perRow))),
  );
  const rows = Math.ceil(worldSize / perRow);
  const xOf = (rank: number): number => LABEL_WIDTH + (rank % perRow) * cell;
  const yOf = (rank: number): number => 8 + Math.floor(rank / perRow) * cell;
  const numbered = cell >= SMALLEST_NUMBERED_CELL;

  const runs: number[][] = [];
  for (let rank = 0; rank < worldSize; rank++) {
    if (numbered || rank % perRow === 0 || roles[rank] !== roles[rank - 1]) runs.push([]);
    runs.at(-1)?.push(rank);
  }
  const shapes = runs.map((ranks) => {
    const [first = 0] = ranks;
    const role = roles[first] ?? "clear";
    const number =
      numbered && html`<text x="${xOf(first) + cell / 2}" y="${yOf(first) + cell / 2 + 4}">${first}</text>`;
    return html`<g class="${role}" data-rank="${first}" data-cells="${ranks.length}"><title>${nameRanks(ranks, (rank) => hosts.get(rank))}: ${ROLES[role]}</title><rect x="${xOf(first)}" y="${yOf(first)}" width="${ranks.length * cell}" height="${cell}"/>${number}</g>`;
  });
  const grid = [
    ...Array.from({ length: perRow + 1 }, (_, column) => `M${LABEL_WIDTH + column * cell} 8v${rows * cell}`),
    ...Array.from({ length: rows + 1 }, (_, row) => `M${LABEL_WIDTH} ${8 + row * cell}h${perRow * cell}`),
  ];
  const rowStep = Math.ceil(24 / cell);
  const labels = Array.from(
    { length: numbered ? 0 : Math.ceil(rows / rowStep) },
    (_, step) => step * rowStep * perRow,
  ).map((rank) => html`<text class="row-label" x="${LABEL_WIDTH - 12}" y="${yOf(rank) + cell / 2 + 4}">${rank}</text>`);
  // One small cell among thousands is easy to miss.
  const rings = (numbered ? [] : [...analysis.culpritRanks, ...analysis.suspectRanks])
    .filter((rank) => rank < worldSize)
    .slice(0, MAX_RINGS)
    .map(
      (rank) =>
        html`<circle class="ring" cx="${xOf(rank) + cell / 2}" cy="${yOf(rank) + cell / 2}" r="${cell / 2 + 7}"/>`,
    );
  const left = numbered ? LABEL_WIDTH : 0;
  const [width, height] = [LABEL_WIDTH + perRow * cell + 12 - left, rows * cell + 16];
  return html`${legend(roles, hosts)}<div class="scroll" tabindex="0"><svg class="rank-map" width="${width}" height="${height}" viewBox="${left} 0 ${width} ${height}" role="img" aria-label="A map of the ranks, as listed above">${shapes}${cell >= 4 && html`<path class="grid" d="${grid.join("")}"/>`}${labels}${rings}</svg></div>`;
}

function rolesOf({ worldSize, culpritRanks, suspectRanks, missingRanks, waitingRanks, lateRanks }: Analysis): Role[] {
  const roles = new Array<Role>(worldSize).fill("clear");
  const weakestFirst = [
    ["late", lateRanks.map(({ rank }) => rank)],
    ["missing", missingRanks],
    ["waiting", waitingRanks],
    ["suspect", suspectRanks],
    ["culprit", culpritRanks],
  ] as const;
  for (const [role, ranks] of weakestFirst) {
    for (const rank of ranks) if (rank < worldSize) roles[rank] = role;
  }
  return roles;
}

function legend(roles: readonly Role[], hosts: ReadonlyMap<number, string>): Html {
  const byRole = groupBy(roles.keys(), (rank): string => roles[rank] ?? "clear");
  const items = Object.entries(ROLES).map(([role, label]) => {
    const ranks = byRole.get(role) ?? [];
    const names =
      role === "waiting" || role === "clear" ? [] : [...new Set(ranks.flatMap((rank) => hosts.get(rank) ?? []))];
    return (
      ranks.length > 0 &&
      html`<li><span class="swatch ${role}"></span><b>${label}</b> ${formatRanges(ranks, 8)}${names.length > 0 && ` on ${listSome(names, 6)}`}</li>`
    );
  });
  return html`<ul class="key">${items}</ul>`;
}
