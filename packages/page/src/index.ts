export { type Chart, type ChartSeries, renderChart, seriesColor } from "./chart.ts";
export { type Html, type HtmlValue, html } from "./html.ts";
export { type Page, renderPage } from "./render-page.ts";
