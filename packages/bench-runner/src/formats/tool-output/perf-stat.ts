// `perf stat -x';'` writes a line for each event: value;unit;event;run time;percent of the time counted;then others.
// The value may be "<not supported>" or "<not counted>", and perf still exits 0.
// "CSV format" in https://man7.org/linux/man-pages/man1/perf-stat.1.html

// perf 6.17 gives its clocks no unit and no scale, so they are the kernel's nanoseconds.
const MILLISECONDS_PER: Readonly<Record<string, number>> = { "": 1e-6, ns: 1e-6, usec: 1e-3, msec: 1 };

/** The count of each event under the name that it was asked for by, or `null` where perf has none. Clocks are in ms. */
export function parsePerfStat(text: string, events: readonly string[]): Record<string, number | null> {
  const rows = text.split(/\r?\n/).map((line) => line.split(";"));
  return Object.fromEntries(
    events.map((event) => {
      // Hybrid CPUs give a row for each kind of core.
      const own = rows.filter(([, , name = ""]) => isNameOf(name, event) && (name === event || !events.includes(name)));
      // Asked for with and without "u", an event may be printed twice under one name.
      const counts = [...new Map(own.map((row) => [row[2], row])).values()].map((row) => countOf(row, event));
      // One counter that ran for only part of the time has, unscaled, only part of the count.
      if (own.length === 1 && Number.parseFloat(own[0]?.[4] ?? "") < 99 && counts[0]) return [event, null];
      const counted = counts.filter((count) => count !== undefined);
      return [event, counted.length > 0 ? counted.reduce((total, count) => total + count) : null];
    }),
  );
}

/**
 * Without privileges perf adds the modifier "u". On hybrid CPUs it prints "instructions:u" as "cpu_core/instructions:u/"
 * or "cpu_core/instructions/u", by its version.
 */
function isNameOf(printed: string, event: string): boolean {
  const [asked, found] = [partsOf(event), partsOf(printed)];
  const isSameUnit = found.unit === asked.unit || (asked.unit === "" && /^(cpu|armv\d|apple)/.test(found.unit));
  const hasAddedU = !/[ukh]/.test(asked.modifiers) && found.modifiers.replace("u", "") === asked.modifiers;
  return isSameUnit && found.name === asked.name && (found.modifiers === asked.modifiers || hasAddedU);
}

function partsOf(event: string): { unit: string; name: string; modifiers: string } {
  const [, unit = "", inner = event, outer = ""] = /^([\w.-]+)\/([^/]*)\/:?(\w*)$/.exec(event) ?? [];
  const [, name = inner, own = ""] = /^(.+?):([ukhIGHpPSDWebR]+)$/.exec(inner) ?? [];
  return { unit, name, modifiers: [...new Set(own + outer)].sort().join("") };
}

function countOf([value = "", unit = ""]: readonly string[], event: string): number | undefined {
  // For these two, perf prints a zero as "<not counted>".
  if (value === "<not counted>" && (event === "user_time" || event === "system_time")) return 0;
  if (!/^\d+([.,]\d+)?$/.test(value)) return undefined;
  const scale = /^(task|cpu)-clock/.test(event) ? (MILLISECONDS_PER[unit] ?? 1) : 1;
  return Number(value.replace(",", ".")) * scale;
}
