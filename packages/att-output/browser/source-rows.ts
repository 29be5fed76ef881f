import { groupBy } from "@diag/stats";
import type { CodeData, RunData } from "../src/model/page-data.ts";

export interface SourceRow {
  /** Left out for the heading of a file. */
  readonly number?: number;
  readonly path: string;
  readonly text: string;
  /** An index into `places`, if the line's code ran. */
  readonly place?: number | undefined;
}

/** The costliest file is first. One whose text is not at hand shows only the lines that ran. */
export function sourceRows({ places }: CodeData, sources: NonNullable<RunData["sources"]>): SourceRow[] {
  return [...groupBy(places.entries(), ([, { path }]) => path)].flatMap(([path, inFile]) => {
    const lines = sources.find((source) => source.path === path)?.text.split(/\r?\n/) ?? [];
    const ran = new Set(inFile.map(([, { line }]) => line));
    const rows = [
      ...inFile.map(([place, { line }]) => ({ number: line, path, text: lines[line - 1] ?? "", place })),
      ...lines.flatMap((text, index) => (ran.has(index + 1) ? [] : { number: index + 1, path, text })),
    ];
    const heading = `${path.split(/[/\\]/).at(-1)}${lines.length > 0 ? "" : " (no text: see --source-root)"}`;
    return [{ path, text: heading }, ...rows.sort((a, b) => a.number - b.number)];
  });
}
