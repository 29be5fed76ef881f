import { resolve } from "node:path";
import { makeFolder } from "@diag/io/node";
import { inert } from "@diag/terminal";
import type { Host } from "../host.ts";
import { renderWeb } from "./render-web.ts";

export async function writeWeb(out: string, host: Host): Promise<void> {
  const path = resolve(out, "index.html");
  await makeFolder(out);
  await host.writeReport("html", path, await renderWeb());
  host.print(`Open ${inert(path)}, or put it on any static host.`);
}
