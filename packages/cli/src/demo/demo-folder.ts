import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { assetPath } from "@diag/assets";
import { DiagError, fileError } from "@diag/errors";
import { makeFolder, readText, writeWhole } from "@diag/files";

/** Lists what a demo made in its folder, a name on each line. */
const CONTENTS_FILE = ".diag-demo";

/** Lets `fill` work in `out`. What an earlier demo made there is removed first, and nothing else is touched. */
export async function inDemoFolder(out: string, fill: () => Promise<void>): Promise<void> {
  const contents = join(out, CONTENTS_FILE);
  try {
    await makeFolder(out);
    const earlier = (await readdir(out)).includes(CONTENTS_FILE) ? (await readText(contents)).split("\n") : [];
    const foreign = (await readdir(out)).filter((name) => name !== CONTENTS_FILE && !earlier.includes(name));
    // The demo's files are called index.html, or after the tools.
    const tools = ["index", ...(await readdir(assetPath("cli/demo")))];
    const clash = foreign.find((name) => tools.includes(name.split(/[.-]/)[0] ?? ""));
    if (clash !== undefined)
      throw new DiagError("output_exists", `${join(out, clash)}: is in the demo's way. Choose another --out`);

    for (const name of await readdir(out)) if (!foreign.includes(name)) await rm(join(out, name), { recursive: true });
    try {
      await fill();
    } finally {
      await writeWhole(contents, (await readdir(out)).filter((name) => !foreign.includes(name)).join("\n"));
    }
  } catch (error) {
    throw fileError(out, error);
  }
}
