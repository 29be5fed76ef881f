// Swaps a page's content under the reader, who keeps what was opened, scrolled, typed and focused.
const CONTROLS = "a, button, input, summary, [tabindex]";

const nameOf = (fold: HTMLElement | null): string | undefined =>
  fold?.dataset.ranks ?? fold?.firstChild?.textContent ?? undefined;

/** By a name that outlasts a redraw: what the control is, its fold, and its place among its namesakes. */
function controlsOf(main: HTMLElement): Map<string, HTMLElement> {
  const seen = new Map<string, number>();
  return new Map(
    [...main.querySelectorAll<HTMLElement>(CONTROLS)].map((control) => {
      const attributes = ["id", "name", "href"].map((name) => control.getAttribute(name));
      const kind = JSON.stringify([control.tagName, ...attributes, nameOf(control.closest("details"))]);
      seen.set(kind, (seen.get(kind) ?? 0) + 1);
      return [`${kind} ${seen.get(kind)}`, control];
    }),
  );
}

export function redraw(main: HTMLElement, fresh: HTMLElement): void {
  const focused = document.activeElement;
  // Leaving a field commits it, which may open a fold. That must happen before the folds are read.
  if (focused instanceof HTMLInputElement) focused.blur();
  const open = new Set([...main.querySelectorAll<HTMLElement>("details[open]")].map(nameOf));
  const panes = (): Element[] => [...main.querySelectorAll(".scroll, .rank-panels, pre")];
  const offsets = panes().map(({ scrollLeft: left, scrollTop: top }) => ({ left, top }));
  const before = controlsOf(main);
  main.replaceChildren(...fresh.childNodes);
  for (const fold of main.querySelectorAll("details")) fold.open = open.has(nameOf(fold));
  for (const [index, pane] of panes().entries()) pane.scrollTo(offsets[index]);
  for (const [name, control] of controlsOf(main)) {
    const old = before.get(name);
    if (old instanceof HTMLInputElement) Object.assign(control, { value: old.value, checked: old.checked });
    if (old === focused) control.focus({ preventScroll: true });
  }
}
