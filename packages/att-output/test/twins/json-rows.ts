// What wasm/json-rows.wat does, in plain TypeScript.

/** Each row after a comma. A gap is the length of the line break and indent before a row or a cell. */
export function formatRows(rows, columns, gaps) {
  const gap = (length) => "\n".padEnd(length).slice(0, length);
  const cellsOf = (row) => columns.map((column) => gap(gaps.cell) + row[column]).join();
  return rows.map((row) => `,${gap(gaps.row)}[${cellsOf(row)}${gap(gaps.row)}]`).join("");
}

/** The plain rows at the start of `text`, and where the first other row starts. */
export function parsePlainRows(text, width, minWidth, maxRows) {
  const plainRow = /[ \t\r\n]*\[((?:[ \t\r\n]*\d{1,15},)*[ \t\r\n]*\d{1,15})[ \t\r\n]*\],/y;
  const rows = [];
  let position = 0;
  while (rows.length < maxRows) {
    const cells = plainRow.exec(text)?.[1].split(",").map(Number) ?? [];
    if (cells.length < minWidth || cells.length > width) break;
    rows.push([...cells, ...Array(width - cells.length).fill(0)]);
    position = plainRow.lastIndex;
  }
  return { rows, position };
}
