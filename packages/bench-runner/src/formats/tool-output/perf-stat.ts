// `perf stat -x';'` writes a line for each event: value;unit;event;then columns that we don't need.
// The value may be "<not supported>" or "<not counted>", and perf still exits 0.
// "CSV format" in https://man7.org/linux/man-pages/man1/perf-stat.1.html

const MILLISECONDS_PER: Readonly<Record<string, number>> = { ns: 1e-6, usec: 1e-3, msec: 1 };

/** The count of each event under the name that it was asked for by, or `null` where perf has none. Clocks are in ms. */
export function parsePerfStat(text: string, events: readonly string[]): Record<string, number | null> {
  const rows = text.split(/\r?\n/).map((line) => line.split(";"));
  return Object.fromEntries(
    events.map((event) => {
      // Hybrid CPUs give a row for each kind of core.
      const counts = rows.filter(([, , name = ""]) => isNameOf(name, event)).map((row) => countOf(row, event));
      const counted = counts.filter((count) => count !== undefined);
      return [event, counted.length > 0 ? counted.reduce((total, count) => total + count) : null];
    }),
  );
}

/** Without privileges perf prints "task-clock:u", and on hybrid CPUs "cpu_core/instructions/" or "cpu_core/instructions/u". */
function isNameOf(printed: string, event: string): boolean {
  const bare = /^cpu_\w+\/([^/]+)\/u?$/.exec(printed)?.[1] ?? printed;
  return [printed, bare].some((name) => name === event || name === `${event}:u` || name === `${event}u`);
}

function countOf([value = "", unit = ""]: readonly string[], event: string): number | undefined {
  // For these two, perf prints a zero as "<not counted>".
  if (value === "<not counted>" && (event === "user_time" || event === "system_time")) return 0;
  if (!/^\d+([.,]\d+)?$/.test(value)) return undefined;
  const scale = /^(task|cpu)-clock/.test(event) ? (MILLISECONDS_PER[unit] ?? 1) : 1;
  return Number(value.replace(",", ".")) * scale;
}
