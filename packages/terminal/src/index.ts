export { csvLine } from "./csv.ts";
export { type Palette, palette, type TextOptions } from "./palette.ts";
export { count, formatBytes, formatRanges, listSome } from "./quantities.ts";
export { inert, shellWords, shorten } from "./safe-text.ts";
export { type Column, formatTable } from "./table.ts";
