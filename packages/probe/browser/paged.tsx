import type { JSX } from "preact";
import { useState } from "preact/hooks";

const GROWTH = 4;

/** The first `size` items and as many of the `pinned` ones, with a button for the rest. */
export function usePaged<T>(
  items: readonly T[],
  size: number,
  noun: string,
  pinned: readonly T[] = [],
): [shown: readonly T[], more: JSX.Element | false] {
  const [growth, setGrowth] = useState(1);
  const kept = new Set(pinned.slice(0, size));
  const shown = items.filter((item, index) => index < growth * size || kept.has(item));
  const more = shown.length < items.length && (
    <button type="button" class="more" onClick={() => setGrowth(GROWTH * growth)}>
      Show more {noun} ({shown.length} of {items.length} shown)
    </button>
  );
  return [shown, more];
}
