export { onSelection, select, selection } from "./address.ts";
export { LongTable, type LongTableOptions } from "./long-table.ts";
export { pageData } from "./page-data.ts";
export { type Pick, PlotView, type Zoom } from "./plot.ts";
export { isDark, onThemeChange, themeColor } from "./theme.ts";
