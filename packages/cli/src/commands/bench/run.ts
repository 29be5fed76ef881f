import { DiagError } from "@diag/calls";
import { type Command, Option } from "commander";
import { examples, positiveNumber, repeated } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { rewriteFlags } from "./rewritten-arguments.ts";
import { addMeasureFlags, concludeReport, type MeasureFlags, measureOptions } from "./shared-flags.ts";

interface RunFlags extends MeasureFlags {
  interpreter: string[];
  path: string[];
  benchmark?: string[];
  interpreterArgs?: string[];
  interpreterName?: string[];
  benchmarkArgs?: string[];
  language?: string;
  minTime?: number;
  table: "results" | "delta" | "report";
}

const TABLE_FORMATS = { results: "skybison-table", delta: "skybison-delta", report: "skybison-report" } as const;

// Scripts abbreviate these, and our own flags must not make an abbreviation ambiguous.
const ORIGINAL_FLAGS = [
  "--interpreter",
  "--interpreter-args",
  "--interpreter-name",
  "--path",
  "--tool",
  "--benchmark",
  "--benchmark-args",
  "--event",
  "--callgrind-out-dir",
  "--json",
  "--verbose",
];

export function addRunCommand(bench: Command, host: Host): void {
  const run = bench
    .command("run")
    .summary("measure a suite of Python or JavaScript benchmarks under each interpreter")
    .description(
      "Measure a suite under each interpreter, and compare each with the first. Takes the flags of Skybison's runner.",
    )
    .optionsGroup("Suite (the n-th -p, -a, -n and --benchmark-args belong to the n-th -i):")
    .requiredOption("-i, --interpreter <path>", "a program that runs the benchmarks; may repeat", repeated)
    .requiredOption("-p, --path <dir>", "its suite; a relative one is sought beside its folder first", repeated)
    .requiredOption("-t, --tool <name>", "time, perfstat, size or callgrind; may repeat", repeated)
    .option("-b, --benchmark <name>", "run only this benchmark; may repeat", repeated)
    .option("-a, --interpreter-args <words>", "arguments for the interpreter", repeated)
    .option("-n, --interpreter-name <name>", "its name in the results", repeated)
    .option("--benchmark-args <words>", "arguments for its benchmarks", repeated)
    .option("--language <name>", "python or javascript (default: whichever fits)")
    .option("--min-time <seconds>", "the shortest batch of calls that makes a sample (default: 0.1)", positiveNumber);
  addMeasureFlags(run)
    .addOption(
      new Option("--table <kind>", "which table to print").choices(Object.keys(TABLE_FORMATS)).default("results"),
    )
    .addHelpText(
      "after",
      examples(
        "diag bench run -t time -i out/base/bin/python -p benchmarks -i out/new/bin/python -p benchmarks",
        "diag bench run -t callgrind -i out/bin/python -p ../benchmarks --git main...HEAD --build make --fail-if-slower",
      ),
    )
    .action((flags: RunFlags) => runAction(flags, host));
  rewriteFlags(run, spellAsCommander);
}

async function runAction(flags: RunFlags, host: Host): Promise<void> {
  const count = flags.interpreter.length;
  if (flags.path.length !== count) throw new DiagError("invalid_option", "give one --path for each --interpreter");
  if ((flags.interpreterArgs?.length ?? 0) > count) {
    throw new DiagError("invalid_option", "there are more --interpreter-args than interpreters");
  }
  if (flags.table === "report" && !flags.tool?.includes("callgrind")) {
    throw new DiagError("invalid_option", "--table report needs -t callgrind");
  }
  const { runSuite, exportReport, formatReport } = await import("@diag/bench-runner");
  const report = await runSuite({
    ...measureOptions(flags, host),
    interpreters: flags.interpreter.map((program, index) => ({
      program,
      suite: String(flags.path[index]),
      name: flags.interpreterName?.[index],
      args: flags.interpreterArgs?.[index],
      benchmarkArgs: flags.benchmarkArgs?.[index],
    })),
    benchmarks: flags.benchmark,
    languages: flags.language === undefined ? undefined : [flags.language],
    minSeconds: flags.minTime,
  });

  // The original's output comes first and unchanged, for the scripts that read it.
  host.print(exportReport(report, flags.json ? "skybison-json" : TABLE_FORMATS[flags.table]));
  const hasMoreToSay =
    report.comparisons.length + report.warnings.length > 0 || report.results.some(({ failure }) => failure);
  if (hasMoreToSay && flags.json) host.log(formatReport(report, { verdictsOnly: true }));
  else if (hasMoreToSay) host.print(`\n${formatReport(report, { ...host.text, verdictsOnly: true })}`);
  await concludeReport(report, flags, flags.failIfSlower === true, host);
}

/** Python's argparse also takes `-a=VALUE`, and any unambiguous start of a long flag. */
function spellAsCommander(word: string): string[] {
  const [, flag, value] = /^(--[a-z-]+|-[a-z])(?:=(.*))?$/s.exec(word) ?? [];
  if (flag === undefined) return [word];
  const [match, another] = ORIGINAL_FLAGS.filter((known) => known.startsWith(flag));
  const spelled = match && !another ? match : flag;
  if (value === undefined) return [spelled];
  return spelled.startsWith("--") ? [`${spelled}=${value}`] : [spelled, value];
}
