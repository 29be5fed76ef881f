import { count, listSome, palette, type TextOptions } from "@diag/terminal";
import type { RunList } from "../model/run-list.ts";
import { numberColumn } from "./hotspot-tables.ts";
import { joinSections, tableLines, warningLines } from "./text-layout.ts";

/**
 * The runs that `listRuns` found, as a table.
 *
 * @example
 * console.log(formatRunList(await listRuns("capture")));
 */
export function formatRunList({ runs, warnings }: RunList, options: TextOptions = {}): string {
  const title = `${count(runs.length, "run")}${runs.length > 1 ? ". Choose with --kernel, --dispatch or --run" : ""}.`;
  const columns = [{ title: "run" }, numberColumn("dispatch"), { title: "kind" }, { title: "kernel", maxWidth: 60 }];
  const rows = runs.map(({ name, dispatch, kind, kernels }) => [name, String(dispatch), kind, listSome(kernels, 2)]);
  const paint = palette(options);
  return joinSections(tableLines({ title, columns, rows }, paint), warningLines(warnings, paint));
}
