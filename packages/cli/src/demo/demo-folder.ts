import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { assetPath } from "@diag/assets/node";
import { DiagError } from "@diag/calls";
import { Ledger, listFiles, replaceOwnFiles } from "@diag/io/node";

/** Some demo folders have this in place of a ledger. It lists only their top-level names, and was written last. */
const NAMES_FILE = ".diag-demo";

/** Lets `fill` make the demo in a draft, which then replaces an earlier demo's files in `out`, and no others. */
export async function inDemoFolder(out: string, fill: (draft: string) => Promise<void>): Promise<void> {
  const ledger = await Ledger.open(out);
  const listed = (await readFile(join(out, NAMES_FILE), "utf8").catch(() => "")).split("\n");
  const known = new Set([...listed, ...ledger.names].map(topName));
  // The demo's files are called index.html, or after the tools.
  const tools = ["index", ...(await readdir(assetPath("cli/demo")))];
  const clash = listFiles(out)
    .map(topName)
    .find((name) => !known.has(name) && tools.includes(name.split(/[.-]/)[0] ?? ""));
  if (clash !== undefined)
    throw new DiagError("output_exists", `${join(out, clash)}: is in the demo's way. Choose another --out`);

  const findOwn = async (fresh: readonly string[]): Promise<string[]> => {
    if (ledger.names.length > 0) return [Ledger.NAME, ...(await ledger.unchanged())];
    const writtenAtMs = (name: string): Promise<number> =>
      stat(join(out, name)).then(
        ({ mtimeMs }) => mtimeMs,
        () => Number.NaN,
      );
    const endMs = await writtenAtMs(NAMES_FILE);
    const times = await Promise.all(fresh.map(writtenAtMs));
    return fresh.filter((name, index) => known.has(topName(name)) && Number(times[index]) <= endMs);
  };
  await replaceOwnFiles(out, { findOwn, inPlace: true }, async (draft) => {
    await fill(draft);
    await (await Ledger.open(draft)).update(listFiles(draft));
  });
}

function topName(name: string): string {
  return name.replace(/\/.*/s, "");
}
