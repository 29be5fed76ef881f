import type { Server } from "./documents.ts";
import type { Host } from "./host.ts";

export function announceServer(url: string, json: boolean | undefined, host: Host): void {
  if (json) host.printJson({ schema: { name: "diag.server", version: 1 }, url, warnings: [] } satisfies Server);
  else host.print(`Open ${url} in a browser. Ctrl-C stops the server.`);
}
