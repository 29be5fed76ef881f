// What is selected on a page lies after the "#" of its address, so a link restores it, and Back undoes a jump.

// Browsers refuse a page that writes its address too often, as a drag would: Safari past 100 times in 10 s.
// Source: https://developer.mozilla.org/docs/Web/API/History/replaceState#exceptions
const BURST = { writes: 50, withinMs: 10_000, thenEveryMs: 250 };

let writtenAtMs: number[] = [];
let unwritten: { parts: string; timer: number } | undefined;

export function selection(): URLSearchParams {
  return new URLSearchParams(unwritten?.parts ?? location.hash.slice(1));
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
  writtenAtMs = writtenAtMs.filter((ms) => ms > performance.now() - BURST.withinMs);
  if (how === "jump" && String(next) !== String(selection())) {
    catchUp();
    write("pushState", String(next));
  } else if (writtenAtMs.length < BURST.writes) write("replaceState", String(next));
  else {
    addEventListener("popstate", dropUnwritten);
    unwritten = { parts: String(next), timer: unwritten?.timer ?? window.setTimeout(catchUp, BURST.thenEveryMs) };
  }
  dispatchEvent(new Event("hashchange"));
}

/** Calls `show` now, and at each change. */
export function onSelection(show: (selection: URLSearchParams) => void): void {
  addEventListener("hashchange", () => show(selection()));
  show(selection());
}

function write(method: "pushState" | "replaceState", parts: string): void {
  dropUnwritten();
  writtenAtMs.push(performance.now());
  history[method](null, "", `${location.href.replace(/#.*/s, "")}#${parts}`);
}

function catchUp(): void {
  if (unwritten) write("replaceState", unwritten.parts);
}

function dropUnwritten(): void {
  clearTimeout(unwritten?.timer);
  unwritten = undefined;
}
