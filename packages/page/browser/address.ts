// What is selected on a page lies after the "#" of its address, so a link restores it, and Back undoes a jump.

export function selection(): URLSearchParams {
  return new URLSearchParams(location.hash.slice(1));
}

/** Sets these parts, and drops those that are undefined. A `step` is too small to be worth a place in the history. */
export function select(
  parts: Readonly<Record<string, string | number | undefined>>,
  how: "jump" | "step" = "jump",
): void {
  const next = selection();
  for (const [name, value] of Object.entries(parts)) {
    if (value === undefined) next.delete(name);
    else next.set(name, String(value));
  }
  const address = `${location.href.replace(/#.*/s, "")}#${next}`;
  const isNew = String(next) !== String(selection());
  history[how === "jump" && isNew ? "pushState" : "replaceState"](null, "", address);
  dispatchEvent(new Event("hashchange"));
}

/** Calls `show` now, and at each change. */
export function onSelection(show: (selection: URLSearchParams) => void): void {
  addEventListener("hashchange", () => show(selection()));
  show(selection());
}
