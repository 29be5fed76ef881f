import type { TimeCommandsOptions } from "@diag/bench-runner";
import { DiagError } from "@diag/calls";
import { type Command, Option } from "commander";
import { examples, positiveNumber, repeated, wholeNumber } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { rewriteFlags } from "./rewritten-arguments.ts";
import { addMeasureFlags, concludeReport, type MeasureFlags, measureOptions } from "./shared-flags.ts";

interface ExecFlags extends MeasureFlags {
  commandName?: string[];
  warmup?: number;
  setup?: string;
  prepare?: string[];
  conclude?: string[];
  cleanup?: string;
  parameterList?: string[];
  parameterScan?: string[];
  parameterStepSize?: number;
  shell?: string;
  N?: true;
  ignoreFailure?: true;
  exportMarkdown?: string;
  exportCsv?: string;
}

// Commander gives a flag one value, so hyperfine's flags of several are joined by a character that no argument holds.
const JOINT = "\0";
const VALUE_COUNTS = new Map([
  ["-L", 2],
  ["--parameter-list", 2],
  ["-P", 3],
  ["--parameter-scan", 3],
]);

export function addExecCommand(bench: Command, host: Host): void {
  const exec = bench
    .command("exec")
    .summary("time any commands against each other")
    .description("Time commands in interleaved rounds, and compare each with the first. Takes hyperfine's main flags.")
    .argument("<command...>", "each command, in quotes")
    .optionsGroup("Commands:")
    .option("-n, --command-name <name>", "the n-th command's name; may repeat", repeated)
    .option("-w, --warmup <n>", "unmeasured runs before the first measured one", wholeNumber)
    .option("-s, --setup <command>", "run before all runs")
    .option("-p, --prepare <command>", "run before each run; one for all commands, or one for each", repeated)
    .option("-C, --conclude <command>", "run after each run; one for all commands, or one for each", repeated)
    .option("-c, --cleanup <command>", "run after all runs")
    .option("-L, --parameter-list <name a,b,c>", "replace {name} by each value; may repeat", repeated)
    .option("-P, --parameter-scan <name min max>", "replace {name} by each number; may repeat", repeated)
    .option("-D, --parameter-step-size <step>", "the step of a scan (default: 1)", positiveNumber)
    .option("-S, --shell <shell>", "a shell for all commands, or none (default: /bin/sh if a command needs it)")
    .addOption(new Option("-N", "the same as --shell none").conflicts("shell"))
    .option("-i, --ignore-failure", "time a command whatever its exit code, unless it crashes")
    .option("-t, --tool <name>", "time (default), perfstat, size or callgrind; may repeat", repeated);
  addMeasureFlags(exec)
    .option("--export-markdown <file>", "also write the times and verdicts as Markdown")
    .option("--export-csv <file>", "also write the times as CSV")
    .addHelpText(
      "after",
      examples(
        "diag bench exec './old input.txt' './new input.txt' --warmup 2",
        "diag bench exec 'xz -T{threads} -kf data' -P threads 1 4",
        "diag bench exec './app --check' --git main..HEAD --build make --fail-if-slower",
      ),
    )
    .action((commands: string[], flags: ExecFlags) => execAction(commands, flags, host));
  rewriteFlags(exec, (word, rest) => {
    const count = VALUE_COUNTS.get(word);
    return count === undefined ? [word] : [word, rest.splice(0, count).join(JOINT)];
  });
}

async function execAction(commands: string[], flags: ExecFlags, host: Host): Promise<void> {
  const { timeCommands, exportReport, formatReport } = await import("@diag/bench-runner");
  const { warmup, setup, prepare, conclude, cleanup, ignoreFailure } = flags;
  const shell = flags.N ? "none" : flags.shell;
  const report = await timeCommands({
    ...measureOptions(flags, host),
    ...{ commands, warmup, setup, prepare, conclude, cleanup, shell, ignoreFailure },
    names: flags.commandName,
    parameters: parametersOf(flags),
  });
  if (flags.json) host.printJson(report);
  else host.print(formatReport(report, host.text));
  if (flags.exportMarkdown)
    await host.writeReport("exportMarkdown", flags.exportMarkdown, exportReport(report, "markdown"));
  if (flags.exportCsv) await host.writeReport("exportCsv", flags.exportCsv, exportReport(report, "csv"));
  await concludeReport(report, flags, flags.failIfSlower === true, host);
}

function parametersOf(flags: ExecFlags): TimeCommandsOptions["parameters"] {
  const lists = (flags.parameterList ?? []).map((joined) => {
    const [name, values] = joined.split(JOINT);
    if (values === undefined)
      throw new DiagError("invalid_option", "--parameter-list takes a name and its values: -L size 1,2,4");
    // As in hyperfine, a backslash keeps a comma in a value.
    return [name, values.split(/(?<!\\),/).map((value) => value.replaceAll("\\,", ","))];
  });
  const scans = (flags.parameterScan ?? []).map((joined) => {
    const [name, ...ends] = joined.split(JOINT);
    const [min, max] = ends.map(Number);
    if (!Number.isFinite(min) || !Number.isFinite(max)) {
      throw new DiagError("invalid_option", "--parameter-scan takes a name and two numbers: -P threads 1 8");
    }
    return [name, { min, max, step: flags.parameterStepSize }];
  });
  const parameters = Object.fromEntries([...lists, ...scans]);
  if (Object.keys(parameters).length < lists.length + scans.length) {
    throw new DiagError("invalid_option", "two parameters have the same name");
  }
  return parameters;
}
