import type { Command } from "commander";
import { examples } from "../arguments.ts";
import type { Host } from "../host.ts";

export function addDoctorCommand(program: Command, host: Host): void {
  program
    .command("doctor")
    .description("list the optional programs, what each enables, and how to install it")
    .option("--json", "print JSON")
    .addHelpText("after", examples("diag doctor"))
    .action(async ({ json = false }) => (await import("../doctor/run-doctor.ts")).runDoctor(json, host));
}
