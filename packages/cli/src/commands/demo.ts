import type { Command } from "commander";
import { examples } from "../arguments.ts";
import type { Host } from "../host.ts";

export function addDemoCommand(program: Command, host: Host): void {
  program
    .command("demo")
    .description("run all five tools on small examples")
    .option("--out <dir>", "a new folder, or an earlier demo's", "diag-demo")
    .addHelpText("after", examples("diag demo --out demo"))
    .action(async ({ out }: { out: string }) => (await import("../demo/run-demo.ts")).runDemo(out, host));
}
