import { resolve } from "node:path";
import { type FileKind, writeFileOfKind } from "@diag/io/node";
import { inert } from "@diag/terminal";
import type { Host } from "../host.ts";
import { renderWeb } from "./render-web.ts";

// The user names only the folder, in which an index.html may well be their own.
const WEB_PAGE: FileKind = { name: "the web page", start: /^<!doctype html>\n.*<title>Drop a file .* diag web</s };

export async function writeWeb(out: string, host: Host): Promise<void> {
  const path = resolve(out, "index.html");
  await writeFileOfKind(path, WEB_PAGE, await renderWeb());
  host.print(`Open ${inert(path)}, or put it on any static host.`);
}
