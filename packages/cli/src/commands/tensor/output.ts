import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDiagError } from "@diag/calls";
import type { Comparison } from "@diag/tensor-compare";
import { inert } from "@diag/terminal";
import { type Command, Option } from "commander";
import type { Host } from "../../host.ts";

export interface OutputFlags {
  json?: boolean;
  html?: string;
  outputFormat: "text" | "json";
  verbosity: "minimal" | "normal" | "verbose";
  reportPath?: string | undefined;
  visualizePerToken?: string;
  vizBundleDetails?: boolean;
  vizOutputDir?: string;
}

export function addOutputFlags(command: Command): Command {
  return command
    .optionsGroup("Output:")
    .addOption(new Option("--json", "print one JSON document").conflicts("outputFormat"))
    .option("--html <file>", "write a page with the diagnosis and heatmaps")
    .addOption(
      new Option("--verbosity <level>", "how much text").choices(["minimal", "normal", "verbose"]).default("normal"),
    )
    .addOption(
      new Option("--output-format <format>", "json prints SGLang's JSONL records")
        .choices(["text", "json"])
        .default("text"),
    )
    .option("--report-path <file>", "write those records to a file; '' for none")
    .option("--visualize-per-token <png>", "draw a heatmap of tensors by tokens")
    .option("--viz-bundle-details", "draw a PNG of each tensor")
    .option("--viz-output-dir <dir>", "where those go (default: comparator_viz in the temp folder)");
}

/** Prints a comparison, writes the files that the flags ask for, and sets the exit code. */
export async function report(comparison: Comparison, flags: OutputFlags, host: Host): Promise<void> {
  const { formatComparison, formatRecords, renderComparison, writePictures } = await import("@diag/tensor-compare");
  const vizOutputDir = flags.vizOutputDir ?? join(tmpdir(), "comparator_viz");
  const records = (): Iterable<string> =>
    formatRecords(comparison, {
      output_format: flags.outputFormat,
      verbosity: flags.verbosity,
      viz_bundle_details: flags.vizBundleDetails ?? false,
      viz_output_dir: vizOutputDir,
      visualize_per_token: flags.visualizePerToken ?? null,
      report_path: flags.reportPath ?? null,
    });

  if (comparison.exitCode === 1) host.markFinding();
  if (flags.json) host.printJson(comparison);
  else if (flags.outputFormat === "json") for (const line of records()) host.print(line);
  else host.print(formatComparison(comparison, { ...host.text, verbosity: flags.verbosity }));

  if (flags.reportPath) await writeReport(flags.reportPath, records(), host);
  if (flags.html !== undefined) await host.writeReport("html", flags.html, renderComparison(comparison));
  if (flags.visualizePerToken !== undefined || flags.vizBundleDetails) {
    const tensorDir = flags.vizBundleDetails ? vizOutputDir : undefined;
    await writePictures(comparison, { ...host.task, perToken: flags.visualizePerToken, tensorDir });
    if (tensorDir) host.log(`Pictures: ${inert(tensorDir)}`);
  }
}

/** Dumps often lie on read-only storage, so a report that cannot be written leaves the verdict standing. */
async function writeReport(path: string, lines: Iterable<string>, host: Host): Promise<void> {
  try {
    await host.writeReport("reportPath", path, lines);
    host.log(`Report: ${inert(path)}`);
  } catch (error) {
    if (!isDiagError(error)) throw error;
    host.log(`diag: warning: no report was written: ${inert(error.message)}`);
  }
}
