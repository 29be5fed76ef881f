// Keeps a page of `serve` current, and sends the forms that act on the job without a place in the history.
import { redraw } from "./redraw.ts";

const REFRESH_MS = 3000;
// A page this old has missed several turns, as in a hidden tab, or behind a server that hangs.
const STALE_MS = 15_000;
const CHECK_MS = 500;
const main = document.querySelector("main") as HTMLElement;
const notice = Object.assign(document.createElement("p"), { id: "stale", className: "answer doubt", role: "status" });
let [shownAtMs, typedAtMs, isLost] = [Date.now(), -Infinity, false];

const refreshes = (): boolean => main.querySelector("[data-refreshes]") !== null;
const hasSelection = (): boolean => getSelection()?.isCollapsed === false;
const isUndisturbed = (): boolean => !hasSelection() && Date.now() - typedAtMs >= REFRESH_MS;

/** Replaces the page's content with that of `url`. */
async function show(url: string, accept: string, isWanted = (): boolean => true): Promise<void> {
  try {
    const text = await (await fetch(url, { headers: { accept } })).text();
    const fresh = new DOMParser().parseFromString(text, "text/html").querySelector("main");
    isLost = !fresh;
    if (fresh && isWanted()) {
      redraw(main, fresh);
      shownAtMs = Date.now();
    }
  } catch {
    isLost = true;
  }
  showNotice();
}

function whyStale(): string | undefined {
  if (isLost) return "diag flight serve does not answer, so this page is no longer current.";
  if (!refreshes()) return undefined;
  if (hasSelection()) return "Paused while text is selected, so this page is not current.";
  if (main.querySelector(".outdated")) return "The job does not answer, so this page is not current.";
  return Date.now() - shownAtMs > STALE_MS ? "This page is not current: its refresh is overdue." : undefined;
}

function showNotice(): void {
  // Once the job is down, the last time on the page is that of what it still shows.
  const [why, time] = [whyStale(), [...main.querySelectorAll("time")].at(-1)?.textContent];
  const text = why ? `${why}${time ? ` It is as of ${time}.` : ""}` : "";
  // A screen reader reads out every write.
  if (notice.textContent !== text) notice.textContent = text;
}

async function keepCurrent(): Promise<void> {
  while (refreshes()) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    if (!document.hidden && isUndisturbed()) await show(location.href, "text/html", isUndisturbed);
  }
}

document.body.append(notice);
setInterval(showNotice, CHECK_MS);
document.addEventListener("visibilitychange", showNotice);
document.addEventListener("input", () => {
  typedAtMs = Date.now();
});
document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement && form.hasAttribute("data-acts"))) return;
  event.preventDefault();
  const query = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  Object.assign(submitter ?? {}, { disabled: true, textContent: "Running…" });
  void show(`${location.pathname}?${query}`, "*/*");
});

// A trace opens at its first operation that is stuck.
for (const pane of main.querySelectorAll(".rows")) {
  const row = pane.querySelector("tr.bad");
  if (row) pane.scrollTop = row.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
}
if (location.hash === "") main.querySelector(".rows tr.bad")?.scrollIntoView({ block: "center" });
void keepCurrent();
