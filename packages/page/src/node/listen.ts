import { once } from "node:events";
import type { Server } from "node:http";
import { hostname } from "node:os";
import { DiagError, systemCode } from "@diag/calls";

/** Starts `server`, and gives the origin at which a browser finds it. Rejects with `cannot_listen`. */
export async function listen(server: Server, host: string, port: number): Promise<string> {
  await once(server.listen(port, host), "listening").catch((cause: unknown) => {
    const why =
      systemCode(cause) === "EADDRINUSE" ? "the port is in use; choose another with --port" : systemCode(cause);
    throw new DiagError("cannot_listen", `cannot listen on ${host}:${port}: ${why}`, { cause });
  });
  const address = server.address();
  const shownHost = host === "0.0.0.0" || host === "::" ? hostname() : host.includes(":") ? `[${host}]` : host;
  return `http://${shownHost}:${typeof address === "object" ? address?.port : port}`;
}
