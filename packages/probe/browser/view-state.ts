import { select, selection } from "@diag/page/browser";
import { useLayoutEffect, useState } from "preact/hooks";

/** Holds the first and last step of a zoomed curve. */
export type ZoomPart = `curve:${string}`;

type Part =
  | "phase"
  /** Without it, the view stays on the newest step. */
  | "step"
  | "search"
  | "size"
  /** "log" for the curves. */
  | "scale"
  /** What to compare with: a step, "run" for the second run, or "rank". */
  | "against"
  | "leftRank"
  | "rightRank"
  /** "beside", or else a wipe. */
  | "layout"
  /** Where the wipe stands, in percent. */
  | "wipe"
  /** The enlarged item, from {@link zoomId}, and the spot in it. */
  | "zoom"
  | "spot"
  /** What the last jump marked: a group, or a key, one of its numbers, a rank, and the kind of finding. */
  | "group"
  | "key"
  | "number"
  | "rank"
  | "finding"
  | ZoomPart
  /** "open" or "shut". */
  | `group:${string}`;

/** All that a link to the view holds. */
export type View = { readonly [Name in Part]?: string | undefined };

/** How far the page was scrolled when a jump left it, by address. */
const scrolls = new Map<string, number>();

/** Back undoes a `jump`. A `step` is too small for that. */
export function changeView(parts: { [Name in Part]?: string | number | undefined }, how: "jump" | "step"): void {
  if (how === "jump") scrolls.set(String(selection()), scrollY);
  select(parts, how);
}

export function scrollBeforeJump(): number | undefined {
  return scrolls.get(String(selection()));
}

export const NO_MARK = { group: undefined, key: undefined, number: undefined, rank: undefined, finding: undefined };

/** An item by its place, so that the same one is found at another step or in another run. */
export interface Place {
  readonly key: string;
  readonly rank: number;
  readonly index: number;
}

export function zoomId({ key, rank, index }: Place): string {
  return `${rank}.${index}.${key}`;
}

export function placeOf(id: string): Place {
  const [rank, index, ...key] = id.split(".");
  return { key: key.join("."), rank: Number(rank), index: Number(index) };
}

/** A number from the address, where anything may have been typed. */
export function numberIn(text: string | undefined, fallback: number): number {
  return text && Number.isFinite(Number(text)) ? Number(text) : fallback;
}

export function useView(): View {
  const [view, setView] = useState<View>(() => Object.fromEntries(selection()));
  useLayoutEffect(() => {
    const follow = (): void => setView(Object.fromEntries(selection()));
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return view;
}
