import type { ReportOptions, ReportTextOptions } from "@diag/att-output";
import { type Command, Option } from "commander";
import { examples, wholeNumber } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import {
  addInputFlags,
  addSourceFlags,
  frameOption,
  INPUT_HELP,
  type InputFlags,
  inputOptions,
  type SourceFlags,
} from "./flags.ts";

interface ReportFlags
  extends InputFlags,
    SourceFlags,
    Pick<ReportOptions, "frame">,
    Pick<ReportTextOptions, "by" | "top"> {}

export function addReportCommand(att: Command, host: Host): void {
  const by = new Option("--by <what>", "what the table of hotspots lists (default: instruction)");
  const command = att
    .command("report")
    .description("say where a kernel stalls, and why")
    .argument("<input>", INPUT_HELP)
    .addOption(by.choices(["instruction", "source", "loop", "category"]))
    .option("--top <n>", "how many hotspots to print (default: 8)", wholeNumber)
    .addOption(frameOption());
  addInputFlags(addSourceFlags(command))
    .addHelpText(
      "after",
      examples(
        "diag att report ui_output_agent_19276_dispatch_18",
        "diag att report capture --kernel gemm --by source",
      ),
    )
    .action(async (input: string, flags: ReportFlags) => {
      const { formatReport, reportTrace } = await import("@diag/att-output");
      const { frame, waitRules, sourceRoot, by, top } = flags;
      const report = await reportTrace(input, {
        ...inputOptions(flags),
        frame,
        waitRules,
        sourceRoots: sourceRoot,
        ...host.task,
      });
      if (flags.json) host.printJson(report);
      else host.print(formatReport(report, { ...host.text, by, top }));
    });
}
