import { onSelection, pageData, select, selection } from "@diag/page/browser";
import type { PageData } from "../src/model/page-data.ts";
import { mountAligned } from "./aligned-view.ts";
import { mountCodeView } from "./code-view.ts";
import { mountWaveView } from "./wave-view.ts";

const { runs, aligned } = pageData<PageData>();
const unmounted = new Map([...document.querySelectorAll<HTMLElement>(".run")].map((section, run) => [section, run]));

/** A page may have hundreds of runs, so each is drawn when it is opened. */
function mountOpenRuns(): void {
  for (const [section, run] of unmounted) {
    if (section.closest("details:not([open])")) continue;
    unmounted.delete(section);
    const { code, sources = [], timeline } = runs[run] ?? {};
    if (code) mountCodeView(section, run, code, sources);
    if (timeline) mountWaveView(section, run, timeline, code);
  }
}

function target(): HTMLElement | null {
  return document.getElementById(selection().get("in") ?? "");
}

function showTarget(): void {
  const element = target();
  element?.scrollIntoView({ block: element.matches(".pane") ? "nearest" : "start" });
  element?.focus({ preventScroll: true });
}

// A link names only the parts that it changes, and a row of a table stands for its link.
document.addEventListener("click", (event) => {
  const clicked = event.target instanceof Element ? event.target : undefined;
  const link = clicked?.closest("a") ?? clicked?.closest(".hotspots tr")?.querySelector("a");
  const address = link?.getAttribute("href");
  if (!address?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  select(
    Object.fromEntries([...new URLSearchParams(address.slice(1))].map(([key, value]) => [key, value || undefined])),
  );
  showTarget();
});
for (const fold of document.querySelectorAll("details")) {
  fold.addEventListener("toggle", () => {
    mountOpenRuns();
    if (fold.open && !fold.contains(target())) select({ in: fold.id }, "step");
  });
}
if (aligned) mountAligned(aligned);
onSelection(() => {
  target()?.closest("details")?.setAttribute("open", "");
  mountOpenRuns();
});
showTarget();
