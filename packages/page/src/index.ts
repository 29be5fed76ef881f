export { type Chart, type ChartSeries, renderChart, seriesColor } from "./chart.ts";
export { type Html, type HtmlValue, html } from "./html.ts";
export { type Plot, type PlotAxis, type PlotSeries, renderPlot, seriesVariable } from "./plot.ts";
export { type Page, renderPage } from "./render-page.ts";
