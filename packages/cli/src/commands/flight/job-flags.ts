// The flags that `live`, `serve` and `watch` share.
import type { ConnectOptions, DefaultHandlerOptions, Handler } from "@diag/flight-recorder";
import { type Command, InvalidArgumentError } from "commander";
import { positiveNumber } from "../../arguments.ts";
import type { Host } from "../../host.ts";

export interface JobFlags {
  store?: string;
  workers?: string[];
  mapHost?: Record<string, string>;
  timeout?: number;
}

export function addJobFlags(command: Command): Command {
  return command
    .option("--store <host:port>", "the job's TCPStore (default: MASTER_ADDR and MASTER_PORT)")
    .option("--workers <urls...>", "each rank's debug server, in rank order, in place of those in the store", wordList)
    .option(
      "--map-host <name=address>",
      "where to connect for a worker's host name, or for any with *; may repeat",
      hostMapping,
    )
    .option("--timeout <seconds>", "how long a worker that answers pings may take (default: 10)", milliseconds);
}

export function connectOptions({ store, workers, mapHost, timeout }: JobFlags, host: Host): ConnectOptions {
  return { ...host.task, store, workers, hostMap: mapHost, timeoutMs: timeout };
}

/** The built-in handlers, then those of the user's files. */
export async function allHandlers(files: readonly string[] = [], options?: DefaultHandlerOptions): Promise<Handler[]> {
  const { defaultHandlers, loadHandlers } = await import("@diag/flight-recorder");
  return [...defaultHandlers(options), ...(await Promise.all(files.map(loadHandlers))).flat()];
}

/** Parses seconds. */
export function milliseconds(text: string): number {
  return 1000 * positiveNumber(text);
}

export function wordList(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter((word) => word !== "")];
}

function hostMapping(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const [, name, address] = /^([^=\s]+)=(\S+)$/.exec(text) ?? [];
  if (name === undefined || address === undefined) throw new InvalidArgumentError("Expected NAME=ADDRESS.");
  return { ...earlier, [name]: address };
}
