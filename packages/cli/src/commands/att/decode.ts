import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addInputFlags, INPUT_HELP, type InputFlags, inputOptions } from "./flags.ts";

export function addDecodeCommand(att: Command, host: Host): void {
  const command = att
    .command("decode")
    .description("save one run as a record stream, which needs no LLVM or AMD library to read")
    .argument("<input>", INPUT_HELP)
    .requiredOption("--out <dir>", "gets records.ndjson.gz and code-index.json");
  addInputFlags(command)
    .addHelpText("after", examples("diag att decode capture --dispatch 5 --decoder amd --out decoded"))
    .action(async (input: string, flags: InputFlags & { out: string }) => {
      const { decodeTrace, formatDecoding } = await import("@diag/att-output");
      const result = await decodeTrace(input, { ...inputOptions(flags), out: flags.out, ...host.task });
      if (flags.json) host.printJson(result);
      else host.print(formatDecoding(result, host.text));
    });
}
