export { type Html, type HtmlValue, html } from "./html.ts";
export { type Page, renderPage } from "./render-page.ts";
