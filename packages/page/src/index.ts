export { type Html, type HtmlValue, html } from "./html.ts";
export { type Plot, type PlotAxis, type PlotSeries, renderPlot, seriesColor, seriesVariable } from "./plot.ts";
export { type Page, renderPage } from "./render-page.ts";
