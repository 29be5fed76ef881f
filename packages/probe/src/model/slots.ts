import { groupBy } from "@diag/stats";
import type { LeafPath } from "./record.ts";

/**
 * Names the pictures of a key that play one role, and so share a range and are compared with each other.
 * An outer list holds samples, so its index is no part of the role: in `[[source, mask], [source, mask]]`
 * the masks are one slot.
 */
export function slotOf(key: string, path: LeafPath): string {
  return JSON.stringify([key, ...roleOf(path)]);
}

/** The slot as people would write it: "samples", or "edits/mask". */
export function slotName(key: string, path: LeafPath): string {
  return [key, ...roleOf(path)].join("/");
}

/** Items in rows, one for each element of the outermost list or dict. */
export function inRows<T extends { readonly path: LeafPath }>(items: readonly T[]): T[][] {
  return [...groupBy(items, ({ path }) => path[0]).values()];
}

function roleOf(path: LeafPath): LeafPath {
  return typeof path[0] === "number" ? path.slice(1) : path;
}
