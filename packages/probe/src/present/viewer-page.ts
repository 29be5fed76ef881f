import { basename, resolve } from "node:path";
import asset from "@diag/assets/embedded/probe";
import { html, renderPage } from "@diag/page";
import { PHASES } from "../model/record.ts";
import type { StepLocation } from "../model/run-layout.ts";
import type { RunIndex, ViewerPage } from "../model/viewer-data.ts";
import type { Store } from "../store/store.ts";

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

export function indexOf(
  store: Store,
  locations: readonly StepLocation[],
  start: RunIndex["start"],
  revision: number,
): RunIndex {
  const byPhase = PHASES.map(
    (phase) => [phase, locations.filter((one) => one.phase === phase).map(({ step }) => step)] as const,
  );
  return {
    name: basename(store.folder === undefined ? store.location : resolve(store.folder)),
    steps: Object.fromEntries(byPhase.filter(([, steps]) => steps.length > 0)),
    start,
    revision,
  };
}
