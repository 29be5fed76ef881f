import { DiagError } from "@diag/calls";
import type { Tool } from "../../model/plugins.ts";
import type { MeasureOptions } from "../measure/options.ts";
import { callgrindTool } from "./callgrind.ts";
import { perfstatTool } from "./perfstat.ts";
import { sizeTool } from "./size.ts";

/**
 * The tools to run: the built-in ones in their fixed order, then the caller's own, and the parallel ones last.
 * `timer` is what the name "time" stands for.
 */
export function chooseTools(chosen: readonly (string | Tool)[], timer: Tool, options: MeasureOptions): Tool[] {
  const builtIn = new Map<string, () => Tool>([
    ["time", () => timer],
    ["perfstat", () => perfstatTool(options.events)],
    ["size", sizeTool],
    ["callgrind", () => callgrindTool(options.callgrindOutDir)],
  ]);
  const unknown = chosen.find((tool) => typeof tool === "string" && !builtIn.has(tool));
  if (unknown !== undefined) {
    throw new DiagError("invalid_option", `unknown tool ${unknown}: choose from ${[...builtIn.keys()].join(", ")}`);
  }
  const tools = [
    ...[...builtIn].filter(([name]) => chosen.includes(name)).map(([, create]) => create()),
    ...chosen.filter((tool) => typeof tool !== "string"),
  ];
  for (const names of [
    tools.map(({ name }) => name),
    tools.flatMap(({ metrics }) => metrics.map(({ name }) => name)),
  ]) {
    const repeated = names.find((name, index) => names.indexOf(name) !== index);
    if (repeated !== undefined) throw new DiagError("invalid_option", `two tools use the name ${repeated}`);
  }
  return tools.toSorted((a, b) => Number(a.parallel ?? false) - Number(b.parallel ?? false));
}
