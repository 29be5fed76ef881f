import type { ReportTextOptions } from "@diag/att-output";
import { type Command, Option } from "commander";
import { examples, wholeNumber } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import {
  type AnalysisFlags,
  addAnalysisFlags,
  addInputFlags,
  analysisOptions,
  INPUT_HELP,
  type InputFlags,
  inputOptions,
} from "./flags.ts";

interface ReportFlags extends InputFlags, AnalysisFlags, Pick<ReportTextOptions, "by" | "top"> {
  readonly perfetto?: string;
}

export function addReportCommand(att: Command, host: Host): void {
  const by = new Option("--by <what>", "what the table of hotspots lists (default: instruction)");
  const command = att
    .command("report")
    .description("say where a kernel stalls, and why")
    .argument("<input>", `${INPUT_HELP}; also a stats or PC sampling CSV`)
    .addOption(by.choices(["instruction", "source", "loop", "category"]))
    .option("--top <n>", "how many hotspots to print (default: 8)", wholeNumber)
    .option("--perfetto <file>", "write a trace for ui.perfetto.dev, gzipped if the name ends in .gz");
  addInputFlags(addAnalysisFlags(command))
    .addHelpText(
      "after",
      examples(
        "diag att report ui_output_agent_19276_dispatch_18 --html report.html",
        "diag att report capture --kernel gemm --by source --frame outermost",
      ),
    )
    .action(async (input: string, flags: ReportFlags) => {
      const { writePerfettoTrace, formatReport, renderReport, reportTrace } = await import("@diag/att-output");
      const reading = { ...inputOptions(flags), ...host.task };
      const report = await reportTrace(input, { ...reading, ...analysisOptions(flags) });
      if (flags.html !== undefined) await host.writeReport("html", flags.html, renderReport(report));
      if (flags.perfetto !== undefined) {
        const { warnings } = await writePerfettoTrace(input, flags.perfetto, reading);
        for (const { message } of warnings) host.log(`warning: ${message}`);
      }
      if (flags.json) host.printJson({ ...report, runs: report.runs.map(({ pictures: _, ...run }) => run) });
      else host.print(formatReport(report, { ...host.text, by: flags.by, top: flags.top }));
    });
}
