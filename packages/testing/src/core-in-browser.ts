import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openPage } from "./browser.ts";
import { filesBelow } from "./packings.ts";
import { scratchDir } from "./scratch-dir.ts";

/** A path inside the demo's data, such as `demoPath("flight")`. */
export function demoPath(...parts: string[]): string {
  return join(fileURLToPath(new URL("../../cli/assets/demo", import.meta.url)), ...parts);
}

/**
 * Runs `work` in Chromium, and gives its result as JSON holds it. `work` gets the library's core, and a folder in
 * memory with the path and files of `folder`. It is sent as text, so it can use nothing from around it.
 */
export async function runCoreInBrowser(
  library: string,
  folder: string,
  work: (core: never, folder: never) => unknown,
): Promise<unknown> {
  const [{ build }, site] = [await import("esbuild"), scratchDir()];
  await build({
    entryPoints: [fileURLToPath(new URL(`../../${library}/src/core.ts`, import.meta.url))],
    outfile: join(site, "core.js"),
    bundle: true,
    platform: "browser",
    globalName: "core",
  });
  writeFileSync(join(site, "index.html"), '<!doctype html><meta charset="utf-8"><script src="core.js"></script>');
  const { page, errors } = await openPage(join(site, "index.html"));
  const json: string = await page.evaluate(`(async () => {
    const files = Object.entries(${JSON.stringify(filesBelow(folder))});
    const bytes = files.map(([name, text]) => [name, Uint8Array.from(atob(text), (one) => one.charCodeAt(0))]);
    return JSON.stringify(await (${work})(core, core.memoryFolder(${JSON.stringify(folder)}, Object.fromEntries(bytes))));
  })()`);
  if (errors.length > 0) throw new Error(errors.join("\n"));
  return JSON.parse(json);
}
