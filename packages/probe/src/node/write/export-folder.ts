import { readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { DiagError } from "@diag/calls";
import { fileStart, listFiles, PAGE_FILE, replaceOwnFiles } from "@diag/io/node";
import { DATA_CALLBACK } from "../../model/viewer-data.ts";

export const EXPORT_PAGE = "index.html";

/** Has `fill` write a gallery in place of an earlier one. A folder that holds anything else is refused. */
export async function replaceExport(out: string, fill: (draft: string) => Promise<void>): Promise<void> {
  const names = listFiles(out);
  const own = await filesOfExport(out, names);
  const foreign = names.find((name) => !own.has(name) && posix.basename(name) !== ".DS_Store");
  if (foreign !== undefined) {
    const message = `${out}: holds other files, such as ${foreign}. Choose a new folder for the export`;
    throw new DiagError("output_exists", message);
  }
  await replaceOwnFiles(out, { findOwn: async () => own, index: EXPORT_PAGE }, fill);
}

/** An export is its page, its data scripts, the media that those name, and a folder for each step's media. */
async function filesOfExport(out: string, names: readonly string[]): Promise<Set<string>> {
  const own = new Set<string>();
  if (!PAGE_FILE.start.test((await fileStart(join(out, EXPORT_PAGE))) ?? "")) return own;
  for (const name of names) {
    const [, run] = /^(run-\d)\/.*\.js$/.exec(name) ?? [];
    if (run === undefined) {
      if (/^run-\d\/\w+\/step-\d+$/.test(name) && (await fileStart(join(out, name))) === undefined) own.add(name);
      continue;
    }
    const opening = `${DATA_CALLBACK}(${JSON.stringify(name.slice(0, -".js".length))}, JSON.parse(`;
    if (!(await fileStart(join(out, name)))?.startsWith(Buffer.from(opening).toString("latin1"))) continue;
    own.add(name);
    if (name.endsWith(".values.js")) continue;
    const script = await readFile(join(out, name), "utf8");
    for (const [, file] of script.matchAll(/\\"(?:file|overlay)\\":\\"(.+?)\\"/g)) own.add(`${run}/${file}`);
  }
  return own.size > 0 ? own.add(EXPORT_PAGE) : own;
}
