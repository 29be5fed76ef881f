// Source beside instructions, with the chosen instruction's links below them.
import { LongTable } from "@diag/page/browser";
import { type Html, html } from "@diag/page/html";
import { groupBy } from "@diag/stats";
import { type CodeData, type CodeRow, lineAddress, type RunData } from "../src/model/page-data.ts";
import { find, grouped, heat, largest, numberColumn, selectIn, watch } from "./page-parts.ts";
import { type SourceRow, sourceRows } from "./source-rows.ts";

type Link = readonly [line: number, cycles: number];

/** All that an instruction's row shows, so that a wait and the load behind it both rank high. */
const heatOf = ({ cost = 0, charged = 0 }: CodeRow): number => cost + charged;

export function mountCodeView(
  section: HTMLElement,
  run: number,
  code: CodeData,
  sources: NonNullable<RunData["sources"]>,
): void {
  const { rows, chains, places, unit } = code;
  const indexByLine = new Map(rows.map(({ line }, index) => [line, index]));
  const rowAt = (line: number): CodeRow | undefined => rows[indexByLine.get(line) ?? -1];
  const placeOf = (row: CodeRow): number => chains[row.chain]?.place ?? -1;
  const hottestFirst = groupBy(
    rows.filter(({ category }) => category).sort((a, b) => heatOf(b) - heatOf(a)),
    placeOf,
  );
  const waitsOn = (row: CodeRow): Link[] =>
    rows
      .flatMap(({ line, waitsFor = [] }) =>
        waitsFor.flatMap(([to, cycles]): Link[] => (to === row.line ? [[line, cycles]] : [])),
      )
      .sort((a, b) => b[1] - a[1]);
  const texts = sourceRows(code, sources);
  const most = {
    cost: largest(rows.map(({ cost = 0, category }) => (category === "end" ? 0 : cost))),
    charged: largest(rows.map(({ charged = 0 }) => charged)),
    place: largest(places.map(({ cost }) => cost)),
  };
  let arrowAt = (_line: number): Html | false => false;

  const instructions = new LongTable(find(section, ".isa"), {
    label: "Instructions",
    columns: [
      numberColumn("line", rows.at(-1)?.line ?? 0),
      numberColumn(unit, largest(rows.map(({ cost = 0 }) => cost))),
      { title: "instruction", width: "31em" },
      numberColumn("charged", most.charged),
      numberColumn("hits", largest(rows.map(({ hits = 0 }) => hits))),
    ],
    row(index) {
      const { line, isa, category, cost = 0, charged = 0, hits } = rows[index] as CodeRow;
      const cells = [
        line,
        heat(cost, most.cost),
        html`${arrowAt(line)}${isa}`,
        heat(charged, most.charged, "charged"),
        hits ? grouped(hits) : "",
      ];
      return { cells, tone: category ? "" : "faint" };
    },
    onChoose: (index, how) => selectIn(run, "code", { line: rows[index]?.line, source: undefined }, how),
  });
  const source =
    texts.length > 0 &&
    new LongTable(find(section, ".source"), {
      label: "Source",
      columns: [
        numberColumn("line", largest(texts.map(({ number = 0 }) => number))),
        numberColumn(unit === "samples" ? unit : "cycles", most.place),
        { title: "source", width: "70em" },
      ],
      row(index) {
        const { number, text, place = -1 } = texts[index] as SourceRow;
        if (number === undefined) return { cells: ["", "", html`<b>${text}</b>`] };
        return { cells: [number || "?", heat(places[place]?.cost ?? 0, most.place), narrowed(text)] };
      },
      onChoose(index, how) {
        const [hottest] = hottestFirst.get(texts[index]?.place ?? Number.NaN) ?? [];
        selectIn(run, "text", hottest ? { line: hottest.line, source: undefined } : { source: index }, how);
      },
    });

  const linkTo = (line: number): Html => {
    const row = rowAt(line);
    return row
      ? html`<a href="${lineAddress(line, run)}">${line} ${row.isa.split(" ")[0]}</a>`
      : html`line ${line} (left out)`;
  };
  const linkList = (title: string, links: readonly Link[]): Html | false =>
    links.length > 0 &&
    html`<p class="links"><b>${title}</b> ${links.map(([line, cycles]) => html`<span>${linkTo(line)} (${grouped(cycles)})</span> `)}</p>`;
  const detailOf = (row: CodeRow, waits: readonly Link[]): Html => {
    const { line, isa, cost = 0, charged = 0, hits = 0, matrixIdle, category, waitsFor = [] } = row;
    const figures = [
      `${grouped(cost)} ${unit}`,
      charged > 0 && `${grouped(charged)} charged, ${grouped(heatOf(row))} in all`,
      matrixIdle !== undefined && `${grouped(matrixIdle)} blamed on it while the matrix pipe idles`,
      hits > 0 && `${grouped(hits)} hits`,
    ];
    const peers: readonly CodeRow[] = placeOf(row) < 0 ? [] : (hottestFirst.get(placeOf(row)) ?? []);
    const next = peers[peers.indexOf(row) + 1];
    const text = texts.find(({ place }) => place === placeOf(row))?.text.trim();
    return html`<p><b>Line ${line}</b> <code>${isa}</code>: ${category ? figures.filter(Boolean).join(", ") : "did not run"}</p>
${linkList("Waits for", waitsFor)}${linkList("Waited for at", waits)}
<p>${text && html`<code>${text}</code> `}<span class="faint">${chains[row.chain]?.text}</span></p>
${next && html`<p>Next hottest of this source line: ${linkTo(next.line)} (${grouped(heatOf(next))})</p>`}`;
  };

  watch(run, ["line", "source"], (line, text) => {
    const row = rowAt(Number(line ?? code.first));
    const waits = row ? waitsOn(row) : [];
    arrowAt = arrowsOf(row, waits);
    instructions.show(rows.length, indexByLine.get(row?.line ?? -1) ?? -1);
    const bare = texts[Number(text)];
    if (source)
      source.show(texts.length, bare ? Number(text) : texts.findIndex(({ place }) => row && place === placeOf(row)));
    const detail = row ? detailOf(row, waits) : html`<p>The page has no line ${line}.</p>`;
    find(section, ".of-line").innerHTML = (
      bare
        ? html`<p><b>No instruction to show</b> for <code>${bare.text}</code> <span class="faint">${bare.path}</span></p>`
        : detail
    ).markup;
  });
}

/** Deep indentation would push the code out of a narrow pane. */
function narrowed(text: string): string {
  return text.replace(/^\s+/, (indent) => indent.replace(/ {1,4}|\t/g, " "));
}

/** Draws each row's piece of the arrows between the chosen instruction and those that it is linked to. */
function arrowsOf(chosen: CodeRow | undefined, waits: readonly Link[]): (line: number) => Html {
  const loads = (chosen?.waitsFor ?? []).map(([line]) => line);
  const others = [...loads, ...waits.map(([line]) => line)];
  const ends = chosen && others.length > 0 ? [chosen.line, ...others] : [];
  const [first, last] = [Math.min(...ends), Math.max(...ends)];
  return (line) => {
    const isHead = loads.includes(line) || (line === chosen?.line && waits.length > 0);
    const pieces = [
      line > first && line <= last && "up",
      line >= first && line < last && "down",
      ends.includes(line) && "end",
      isHead && "head",
    ];
    return html`<i class="arrow ${pieces.filter(Boolean).join(" ")}"></i>`;
  };
}
