/** `count(1, "rank")` is "1 rank", and `count(1024, "rank")` is "1,024 ranks". */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  // Grouped by hand: the first call into Intl costs about 10 ms.
  return `${String(amount).replace(/(?<!\.\d*)\B(?=(\d{3})+(?!\d))/g, ",")} ${amount === 1 ? singular : plural}`;
}

/** Integers as "0-511, 513". Past `maxRanges` ranges, the remaining integers are only counted. */
export function formatRanges(integers: Iterable<number>, maxRanges = 12): string {
  const ranges: { first: number; last: number }[] = [];
  for (const value of [...new Set(integers)].sort((a, b) => a - b)) {
    const open = ranges.at(-1);
    if (open?.last === value - 1) open.last = value;
    else ranges.push({ first: value, last: value });
  }
  const shown = ranges.slice(0, maxRanges).map(({ first, last }) => (first === last ? `${first}` : `${first}-${last}`));
  const hidden = ranges.slice(maxRanges).reduce((sum, { first, last }) => sum + last - first + 1, 0);
  return shown.join(", ") + (hidden > 0 ? ` and ${hidden} more` : "");
}

/** "a, b, c and 7 more". */
export function listSome(items: readonly string[], maxItems = 3): string {
  const hidden = items.length - maxItems;
  return items.slice(0, maxItems).join(", ") + (hidden > 0 ? ` and ${hidden} more` : "");
}

/** A size in decimal units, such as "1.5 MB". */
export function formatBytes(bytes: number): string {
  let value = bytes;
  for (const unit of ["B", "kB", "MB", "GB"]) {
    if (Math.abs(value) < 999.95) return `${unit === "B" ? value : value.toFixed(1)} ${unit}`;
    value /= 1000;
  }
  return `${value.toFixed(1)} TB`;
}
