import { LongTable, select } from "@diag/page/browser";
import { html } from "@diag/page/html";
import { type AlignedRow, lineAddress } from "../src/model/page-data.ts";
import { find, grouped, heat, largest, numberColumn, watch } from "./page-parts.ts";

const SIDES = ["Baseline", "Candidate"];
const STATUS_SIGNS = { same: "", moved: "↕", added: "+", removed: "−" };

/** A diff's two listings, side by side. */
export function mountAligned(rows: readonly AlignedRow[]): void {
  const most = largest(rows.flatMap(({ sides }) => sides.map((side) => side?.[2] ?? 0)));
  const table = new LongTable(find(document, "#aligned"), {
    label: "Both listings",
    columns: [
      { title: "change", width: "7em", isNumber: true },
      { title: "code", width: "4em" },
      ...SIDES.flatMap((title) => [
        { title: "line", width: "5.5em", isNumber: true },
        numberColumn("cycles", most),
        { title: title.toLowerCase(), width: "30em" },
      ]),
    ],
    row(index) {
      const { status, sides, delta } = rows[index] as AlignedRow;
      const change =
        delta !== 0 && html`<span class="${delta > 0 ? "bad" : "good"}">${delta > 0 && "+"}${grouped(delta)}</span>`;
      const cells = sides.flatMap((side) => [side?.[0], heat(side?.[2] ?? 0, most), side?.[1]]);
      return { cells: [change, STATUS_SIGNS[status], ...cells], tone: status };
    },
    onChoose: (pair, how) => select({ pair, in: "aligned" }, how),
  });
  const changes = rows.map(({ delta }) => Math.abs(delta));
  watch(0, ["pair"], (pair) => {
    const index = rows[Number(pair)] ? Number(pair) : changes.indexOf(largest(changes));
    const { status, sides } = rows[index] as AlignedRow;
    table.show(rows.length, index);
    find(document, ".of-pair").innerHTML = html`${sides.map(
      (side, run) =>
        side &&
        html`<p><a href="${lineAddress(side[0], run)}">${SIDES[run]}, line ${side[0]}</a> <code>${side[1]}</code>: ${grouped(side[2])} cycles a wave${status !== "same" && `, ${status}`}</p>`,
    )}`.markup;
  });
}
