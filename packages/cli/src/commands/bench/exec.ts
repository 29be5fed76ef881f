import type { TimeCommandsOptions } from "@diag/bench-runner";
import { DiagError } from "@diag/calls";
import { type Command, Option } from "commander";
import { examples, positiveNumber, repeated, wholeNumber } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { addNumberFlags, type NumberFlags, numbersOf } from "./printed-numbers.ts";
import { rewriteFlags } from "./rewritten-arguments.ts";
import { addMeasureFlags, concludeReport, type MeasureFlags, measureOptions } from "./shared-flags.ts";

interface ExecFlags extends MeasureFlags, NumberFlags, Partial<Record<keyof typeof EXPORTS, string>> {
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
  ignoreCodes?: string;
  reference?: string;
  referenceName?: string;
  input?: string;
  output?: string[];
  showOutput?: true;
  worker?: true;
  calls?: number;
  style?: string;
  sort?: "auto" | "command" | "mean-time";
  timeUnit?: "second" | "millisecond" | "microsecond";
  minBenchmarkingTime?: number;
}

const EXPORTS = {
  exportMarkdown: "markdown",
  exportCsv: "csv",
  exportJson: "hyperfine-json",
  exportAsciidoc: "asciidoc",
  exportOrgmode: "orgmode",
} as const;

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
    .description("Time commands in interleaved rounds, and compare each with the first. Takes hyperfine's flags.")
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
    .option(
      "-i, --ignore-failure",
      "time a command whatever its exit code, unless it crashes; or only some: --ignore-failure=1,2",
    )
    .addOption(new Option("--ignore-codes <codes>").hideHelp())
    .option("--reference <command>", "a baseline that goes before the commands")
    .option("--reference-name <name>", "its name")
    .option("--input <file>", "each run's standard input (default: null)")
    .option("--output <where>", "null (default), pipe, inherit or a new file; one for all, or one for each", repeated)
    .addOption(new Option("--show-output", "the same as --output inherit").conflicts("output"))
    .option("--worker", 'keep each command alive: it answers each line of input with a line "done"')
    .option("--calls <n>", "with --worker: timed calls after each start (default: 20, and 6 starts)", wholeNumber)
    .option("-t, --tool <name>", "time (default), perfstat, size or callgrind; may repeat", repeated);
  addMeasureFlags(addNumberFlags(exec))
    .option("--export-markdown <file>", "also write the times and verdicts as Markdown")
    .option("--export-csv <file>", "also write the times as CSV")
    .option("--export-json <file>", "also write the times as hyperfine's JSON")
    .option("--export-asciidoc <file>", "also write the times as AsciiDoc")
    .option("--export-orgmode <file>", "also write the times as an Org table")
    .addOption(
      new Option("-u, --time-unit <unit>", "for the table of times").choices(["second", "millisecond", "microsecond"]),
    )
    .addOption(new Option("--sort <order>", "for the table of times").choices(["auto", "command", "mean-time"]))
    .addOption(
      new Option("--style <style>", "colour and progress; none prints nothing").choices([
        "auto",
        "basic",
        "full",
        "nocolor",
        "color",
        "none",
      ]),
    )
    .addOption(new Option("--min-benchmarking-time <seconds>").argParser(positiveNumber).hideHelp())
    .addHelpText(
      "after",
      examples(
        "diag bench exec './old input.txt' './new input.txt' --warmup 2",
        "diag bench exec 'xz -T{threads} -kf data' -P threads 1 4",
        "diag bench exec './app --check' --git main...HEAD --build make --fail-if-slower",
      ),
    )
    .action((commands: string[], flags: ExecFlags) => execAction(commands, flags, host));
  rewriteFlags(exec, (word, rest) => {
    const codes = /^(?:-i|--ignore-failure)=(.*)/.exec(word)?.[1];
    if (codes !== undefined) return codes === "all-non-zero" ? ["-i"] : ["--ignore-codes", codes];
    const count = VALUE_COUNTS.get(word);
    return count === undefined ? [word] : [word, rest.splice(0, count).join(JOINT)];
  });
}

async function execAction(commands: string[], flags: ExecFlags, host: Host): Promise<void> {
  const { timeCommands, exportReport, formatReport } = await import("@diag/bench-runner");
  const {
    warmup,
    setup,
    prepare,
    conclude,
    cleanup,
    reference,
    referenceName,
    input,
    worker,
    calls,
    style = "auto",
  } = flags;
  const shell = flags.N ? "none" : flags.shell;
  const exported = Object.entries(EXPORTS).flatMap(([key, format]) => {
    const flag = key as keyof typeof EXPORTS;
    return flags[flag] ? { flag, format, path: flags[flag] } : [];
  });
  // A document on stdout must be alone there.
  const printsDocument = flags.json || exported.some(({ path }) => path === "-");
  const report = await timeCommands({
    ...measureOptions(flags, host),
    maxSeconds: flags.maxTime ?? flags.minBenchmarkingTime,
    ...(["basic", "color", "none"].includes(style) && { onProgress: undefined }),
    ...{ commands, warmup, setup, prepare, conclude, cleanup, shell, reference, referenceName, input, worker, calls },
    ignoreFailure: flags.ignoreFailure ?? flags.ignoreCodes?.split(",").map(Number),
    output: flags.showOutput ? ["inherit"] : flags.output,
    onOutput: (text) => (printsDocument ? process.stderr : process.stdout).write(text),
    numbers: numbersOf(flags),
    names: flags.commandName,
    parameters: parametersOf(flags),
  });
  const presentation = { timeUnit: flags.timeUnit, sort: flags.sort === "auto" ? undefined : flags.sort };
  const color = style === "auto" ? host.text.color : style === "full" || style === "color";
  const text = formatReport(report, { ...presentation, color });
  if (flags.json) host.printJson(report);
  else if (style !== "none" && !printsDocument) host.print(text);
  else if (style !== "none" || report.results.some(({ failure }) => failure)) host.log(text);
  for (const { flag, format, path } of exported) {
    const content = exportReport(report, format, presentation);
    if (path === "-") host.print(content);
    else await host.writeReport(flag, path, content);
  }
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
