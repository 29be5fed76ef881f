import { getOrSet } from "@diag/stats";
import type { Column, Layout } from "./save.ts";

/** Gives equal layouts one object, and leaves the ignored keys out of them. */
export class LayoutBook {
  /** All keys that were met, the ignored ones too. */
  readonly keys = new Set<string>();
  readonly #ignored: ReadonlySet<string>;
  readonly #layouts = new Map<string, Layout>();

  constructor(ignored: readonly string[] = []) {
    this.#ignored = new Set(ignored);
  }

  /** Notes a key, and says whether it is to be checked. */
  admits(key: string): boolean {
    this.keys.add(key);
    return !this.#ignored.has(key);
  }

  layoutOf(keys: readonly string[], columns: readonly Column[]): Layout {
    const id = JSON.stringify([keys, columns.map(({ key, name }) => `${key.length} ${name}`)]);
    return getOrSet(this.#layouts, id, () => ({
      id: this.#layouts.size,
      keys: new Set(keys.filter((key) => this.admits(key))),
      columns: columns.map((column) => (this.admits(column.key) ? column : undefined)),
      numbers: columns.filter(({ key, source }) => source === "number" && this.admits(key)).length,
    }));
  }
}
