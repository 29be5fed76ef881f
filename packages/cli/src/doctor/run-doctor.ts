import { findProgram } from "@diag/io/node";
import { count, formatTable } from "@diag/terminal";
import type { Doctor } from "../documents.ts";
import type { Host } from "../host.ts";
import { optionalPrograms } from "./optional-programs.ts";

/** Lists the optional programs. None is needed, so a missing one is no finding. */
export function runDoctor(json: boolean, host: Host): void {
  const programs = optionalPrograms(process.env).map(({ name, enables, install, alsoAt = [] }) => {
    const path = [name, ...alsoAt].map((place) => place && findProgram(place)).find(Boolean) ?? null;
    return { name, path, enables, install };
  });
  if (json) {
    const schema = { name: "diag.doctor", version: 1 } as const;
    host.printJson({ schema, node: process.version, programs, warnings: [] } satisfies Doctor);
    return;
  }
  const missing = programs.filter(({ path }) => path === null).length;
  const answer = `${missing === 0 ? "All" : `${programs.length - missing} of`} ${count(programs.length, "optional program")} found.`;
  const table = formatTable(
    [{ title: "Program" }, { title: "Found" }, { title: "Enables" }, { title: "To install" }],
    programs.map(({ name, path, enables, install }) => [name, path ? "yes" : "no", enables, install]),
  );
  host.print([`${answer} Everything else needs only Node, here ${process.version}.`, "", ...table].join("\n"));
}
