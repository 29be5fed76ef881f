import type { Command } from "commander";
import { examples } from "../arguments.ts";
import type { Host } from "../host.ts";

export function addWebCommand(program: Command, host: Host): void {
  program
    .command("web")
    .description("write a static page that gives the report on dropped files")
    .option("--out <dir>", "the folder for its index.html", "diag-web")
    .addHelpText("after", examples("diag web --out site"))
    .action(async ({ out }: { out: string }) => (await import("../web/write-web.ts")).writeWeb(out, host));
}
