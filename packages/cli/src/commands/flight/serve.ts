import { type Command, Option } from "commander";
import { announceServer } from "../../announce-server.ts";
import { examples, repeated, wholeNumber } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addJobFlags, allHandlers, connectOptions, type JobFlags } from "./job-flags.ts";

interface ServeFlags extends JobFlags {
  host?: string;
  port?: number;
  token?: string;
  allowHost?: string[];
  handler?: string[];
  json?: boolean;
}

export function addServeCommand(flight: Command, host: Host): void {
  addJobFlags(
    flight.command("serve").description("serve a running job's verdict, stacks, traces and profiles as web pages"),
  )
    .option("--host <address>", "the address to bind; any but loopback needs the token (default: 127.0.0.1)")
    .option("--port <n>", "0 takes any free port (default: 25998)", wholeNumber)
    .addOption(
      new Option("--token <text>", "what every request must carry (default off loopback: a random one)").env(
        "DIAG_FLIGHT_TOKEN",
      ),
    )
    .option("--allow-host <name>", "another name that the Host header may hold; may repeat", repeated)
    .option("--handler <file>", "a JavaScript module with more pages; may repeat", repeated)
    .option("--json", "print the address as JSON")
    .addHelpText(
      "after",
      examples("diag flight serve --store node0:29500", "diag flight serve --handler queues.mjs --port 0"),
    )
    .action(async (flags: ServeFlags) => {
      const { serveJob } = await import("@diag/flight-recorder");
      const { url, closed } = await serveJob({
        ...connectOptions(flags, host),
        host: flags.host,
        port: flags.port,
        token: flags.token,
        allowedHosts: flags.allowHost,
        handlers: await allHandlers(flags.handler),
      });
      announceServer(url, flags.json, host);
      await closed;
    });
}
