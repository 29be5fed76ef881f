import { resolve } from "node:path";
import { DiagError } from "@diag/calls";
import { claimFile, type FileKind, PAGE_FILE, PICTURE_FILE, TRACE_FILE, writeFileOfKind } from "@diag/io/node";
import type { Command } from "commander";

const FLIGHT_TABLES: FileKind = {
  name: "a file of tables",
  start: /^\{\n"schema":\s*\{"name":"diag\.flight\.tables"/,
  ending: /\.json$/i,
};

/** The flags, of any command, that name a report to write. */
const REPORT_KINDS = {
  html: PAGE_FILE,
  perfetto: TRACE_FILE,
  visualizePerToken: PICTURE_FILE,
  output: FLIGHT_TABLES,
  saveStacks: { name: "a file of stacks", start: /^Process \d+: \[rank / },
  reportPath: { name: "a report", start: /^\{"errors":\[\],"infos":\[/, ending: /\.(jsonl?|txt|log)$/i },
  saveMap: { name: "a map of tensors", start: /^\{"tensorMap":/, ending: /\.json$/i },
  exportMarkdown: { name: "a Markdown table", start: /^\| *Command *\|/, ending: /\.(md|markdown|txt)$/i },
  exportCsv: { name: "a CSV table", start: /^command,mean,stddev,median,/, ending: /\.(csv|txt)$/i },
  exportJson: { name: "hyperfine's JSON", start: /^\{\n {2}"results": \[/, ending: /\.(json|txt)$/i },
  exportAsciidoc: { name: "an AsciiDoc table", start: /^\[cols="<,>,>,>,>"\]/, ending: /\.(adoc|asciidoc|txt)$/i },
  exportOrgmode: { name: "an Org table", start: /^\| *Command *\|/, ending: /\.(org|txt)$/i },
} as const satisfies Record<string, FileKind>;

export type ReportFlag = keyof typeof REPORT_KINDS;

export function writeReport(flag: ReportFlag, path: string, content: string | Iterable<string>): Promise<void> {
  return writeFileOfKind(path, REPORT_KINDS[flag], content);
}

/** Refuses, before any work is done, a report that would replace one of the command's other paths or a foreign file. */
export async function claimReports(command: Command): Promise<void> {
  const given = Object.entries(command.opts());
  for (const [flag, kind] of Object.entries(REPORT_KINDS)) {
    const path: unknown = command.getOptionValue(flag);
    if (typeof path !== "string" || path === "") continue;
    const others = given.filter(([name]) => name !== flag);
    const twin = others.find(
      ([name, value]) => (name in REPORT_KINDS || name === "save") && resolve(String(value)) === resolve(path),
    );
    if (twin && !path.startsWith("/dev/"))
      throw new DiagError("invalid_option", `${path}: is named for two outputs, and one would replace the other`);
    const values: unknown[] = [command.processedArgs, others.map(([, value]) => value)].flat(2);
    await claimFile(
      path,
      kind,
      values.filter((value) => typeof value === "string"),
    );
  }
}
