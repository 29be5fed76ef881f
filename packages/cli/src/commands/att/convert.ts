import type { Command } from "commander";
import { examples } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addInputFlags, addSourceFlags, INPUT_HELP, type InputFlags, inputOptions, type SourceFlags } from "./flags.ts";

interface ConvertFlags extends InputFlags, SourceFlags {
  readonly out: string;
  readonly compat?: boolean;
  readonly formats?: string;
  readonly baseName?: string;
  readonly flat?: boolean;
  readonly counterNames?: string;
}

export function addConvertCommand(att: Command, host: Host): void {
  const command = att
    .command("convert")
    .description("write the files that ROCprof Compute Viewer opens")
    .argument("<input>", INPUT_HELP)
    .requiredOption("--out <dir>", "gets ui_output_att<dispatch>/ and a CSV for each run")
    .option("--compat", "write the very bytes of AMD's Python writer")
    .option("--formats <list>", "json, csv or both (default: json,csv)")
    .option("--base-name <name>", "stands for `att` in the names")
    .option("--flat", "write a single run straight into --out, with its CSV beside that")
    .option("--counter-names <list>", "the names of the sampled hardware counters, with commas");
  addInputFlags(addSourceFlags(command))
    .addHelpText(
      "after",
      examples(
        "diag att convert capture --out viewer --source-root ~/src/kernels",
        "diag att convert records.ndjson.gz --code-index code.json --out viewer --compat",
      ),
    )
    .action(async (input: string, flags: ConvertFlags) => {
      const { convertTrace, formatConversion } = await import("@diag/att-output");
      const { out, compat, formats, baseName, flat, waitRules } = flags;
      const conversion = await convertTrace(input, {
        ...inputOptions(flags),
        ...{ out, compat, formats, baseName, flat, waitRules },
        sourceRoots: flags.sourceRoot,
        counterNames: flags.counterNames?.split(",").map((name) => name.trim()),
        ...host.task,
      });
      if (flags.json) host.printJson(conversion);
      else host.print(formatConversion(conversion, host.text));
    });
}
