// Keeps a page of `serve` current, and sends the forms that act on the job without a place in the history.
const REFRESH_MS = 3000;
const main = document.querySelector("main") as HTMLElement;

const nameOf = (fold: HTMLElement): string | undefined =>
  fold.dataset.ranks ?? fold.firstChild?.textContent ?? undefined;

/** Replaces the page's content with that of `url`. What the reader has opened or scrolled stays so. */
async function show(url: string, accept: string, isWanted = (): boolean => true): Promise<void> {
  const text = await (await fetch(url, { headers: { accept } })).text();
  const fresh = new DOMParser().parseFromString(text, "text/html").querySelector("main");
  if (!fresh) throw new Error(text);
  if (!isWanted()) return;
  const open = new Set([...main.querySelectorAll<HTMLElement>("details[open]")].map(nameOf));
  const panes = (): Element[] => [...main.querySelectorAll(".scroll, pre")];
  const offsets = panes().map(({ scrollLeft: left, scrollTop: top }) => ({ left, top }));
  main.replaceChildren(...fresh.childNodes);
  for (const fold of main.querySelectorAll("details")) fold.open = open.has(nameOf(fold));
  for (const [index, pane] of panes().entries()) pane.scrollTo(offsets[index]);
}

function showFailure(): void {
  const text = "diag flight serve does not answer, so this page is no longer current.";
  if (!main.querySelector("#lost"))
    main.prepend(
      Object.assign(document.createElement("p"), { id: "lost", className: "answer doubt", textContent: text }),
    );
}

function isUndisturbed(): boolean {
  return !main.querySelector(":focus-visible") && getSelection()?.isCollapsed !== false;
}

async function keepCurrent(): Promise<void> {
  while (main.querySelector("[data-refreshes]")) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    const isPaused = !isUndisturbed();
    main.querySelector("#paused")?.toggleAttribute("hidden", !isPaused);
    if (!document.hidden && !isPaused) await show(location.href, "text/html", isUndisturbed).catch(showFailure);
  }
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement && form.hasAttribute("data-acts"))) return;
  event.preventDefault();
  const query = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  Object.assign(submitter ?? {}, { disabled: true, textContent: "Running…" });
  show(`${location.pathname}?${query}`, "*/*").catch(showFailure);
});

// A trace opens at its first operation that is stuck.
for (const pane of main.querySelectorAll(".rows")) {
  const row = pane.querySelector("tr.bad");
  if (row) pane.scrollTop = row.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
}
if (location.hash === "") main.querySelector(".rows tr.bad")?.scrollIntoView({ block: "center" });
void keepCurrent();
