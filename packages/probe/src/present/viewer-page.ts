import asset from "@diag/assets/embedded/probe";
import { html, renderPage } from "@diag/page";
import type { ViewerPage } from "../model/viewer-data.ts";

export function renderViewer(data: ViewerPage): string {
  return renderPage({
    tool: "probe",
    title: data.runs.map(({ name }) => name).join(" against "),
    body: html`<div id="viewer"></div><noscript>This page needs JavaScript.</noscript>`,
    styles: [asset("viewer.css")],
    scripts: [asset("viewer.js")],
    data,
  });
}
