import { DiagError } from "@diag/calls";
import { type Command, InvalidArgumentError, Option } from "commander";
import { examples, wholeNumber } from "../../arguments.ts";
import type { Host } from "../../host.ts";
import { jsonLines } from "./json-lines.ts";

interface AnalyzeFlags {
  prefix?: string;
  hosts?: string;
  worldSize?: number;
  attempt?: number;
  transformFt?: boolean;
  groupWorldSize?: number;
  json?: boolean;
  html?: string;
  perfetto?: string;
  output?: string;
  verbose?: boolean;
  justPrintEntries?: boolean;
  selectedRanks?: number[];
  pgFilters?: string[];
  printStackTrace?: boolean;
  mismatchCap?: number;
}

// A range may not name more ranks than any job has.
const MAX_RANK = 2 ** 20;

export function addAnalyzeCommand(flight: Command, host: Host): void {
  const command = flight
    .command("analyze")
    .description("name the rank that caused a hang, from logs, stacks, dumps and RAS reports")
    .argument("<path...>", "files, folders or archives of them in any mix, or an evidence bundle")
    .option("-p, --prefix <text>", "read only the files whose names contain this")
    .option("--hosts <file>", 'which host runs which rank: lines of "RANK HOST", or a hostfile')
    .option("--world-size <n>", "the number of ranks, in case the highest left no dump", wholeNumber)
    .option("--transform-ft", "the dumps are of torchft replicas, which each count their ranks from 0")
    .option("--group-world-size <n>", "the number of ranks in one torchft replica", wholeNumber)
    .option("--json", "print JSON instead of text")
    .option("--html <file>", "write a report with the wait chain, a map of ranks and a timeline")
    .option(
      "--attempt <n>",
      "where the logs hold several attempts, the one to judge, counted from 1 (default: the latest)",
      wholeNumber,
    )
    .option("--perfetto <file>", "write a trace for ui.perfetto.dev")
    .option("-o, --output <file>", "write the Groups, Memberships, Collectives and NCCL Calls tables as JSON")
    .option("-v, --verbose", "print those tables too")
    .option("-j, --just-print-entries", "print the raw entries, a column for each rank, and no verdict")
    .option("--selected-ranks <ranks...>", "with -j: only these ranks, such as 0 4-7", rankList)
    .option("--pg-filters <groups...>", "with -j, -v or -o: only the groups with these names or descriptions")
    .option("--print-stack-trace", "with -j: print the entries' stacks")
    .option("--mismatch-cap <n>", "list at most this many findings in the text (default: 10)", wholeNumber)
    .option("--allow-incomplete-ranks", "accepted for torchfrtrace's sake: missing dumps never stop the analysis")
    .addHelpText(
      "after",
      examples(
        "diag flight analyze slurm-123.out",
        "diag flight analyze dumps/",
        "diag flight analyze dumps/ --hosts hostfile --html report.html",
        "diag flight analyze dumps/ -j --selected-ranks 2 3 --pg-filters tp",
      ),
    )
    .action((paths: string[], flags: AnalyzeFlags) => analyze(paths, flags, host));

  // torchfrtrace spells these three with underscores.
  command
    .addOption(new Option("--just_print_entries").hideHelp().implies({ justPrintEntries: true }))
    .addOption(new Option("--print_stack_trace").hideHelp().implies({ printStackTrace: true }))
    .addOption(new Option("--mismatch_cap <n>").hideHelp())
    .on("option:mismatch_cap", (value: string) => command.setOptionValue("mismatchCap", wholeNumber(value)));
}

async function analyze(paths: string[], flags: AnalyzeFlags, host: Host): Promise<void> {
  checkCombination(flags);
  const library = await import("@diag/flight-recorder");
  const { prefix, hosts, worldSize, groupWorldSize: replicaSize, pgFilters: groups, selectedRanks: ranks } = flags;
  const dumps = await library.loadDumps(paths, {
    ...host.task,
    prefix,
    hosts,
    worldSize,
    replicaSize,
    attempt: flags.attempt,
  });
  const printLarge = (document: object): void => {
    for (const chunk of jsonLines(document)) host.print(chunk);
  };

  const tables =
    flags.verbose || flags.output ? await library.tabulateDumps(dumps, { ...host.task, groups }) : undefined;
  if (tables && flags.output) await host.writeReport("output", flags.output, jsonLines(tables));
  if (flags.perfetto) {
    const { warnings } = await library.writePerfettoTrace(dumps, flags.perfetto, host.task);
    for (const { message } of warnings) host.log(`diag: ${message}`);
  }
  if (flags.justPrintEntries) {
    const entries = await library.listEntries(dumps, { ...host.task, groups, ranks });
    if (flags.json) printLarge(entries);
    else host.print(library.formatEntries(entries, { ...host.text, stacks: flags.printStackTrace }));
    return;
  }

  const analysis = await library.analyzeDumps(dumps, host.task);
  if (flags.html) await host.writeReport("html", flags.html, library.renderAnalysis(analysis));
  const shownTables = flags.verbose ? tables : undefined;
  if (flags.json && shownTables) printLarge({ ...analysis, tables: shownTables });
  else if (flags.json) host.printJson(analysis);
  else {
    const verdict = library.formatAnalysis(analysis, { ...host.text, maxFindings: flags.mismatchCap });
    host.print(shownTables ? `${verdict}\n${library.formatTables(shownTables, host.text)}` : verdict);
  }
  if (analysis.status !== "healthy") host.markFinding();
}

function checkCombination(flags: AnalyzeFlags): void {
  const entries = flags.justPrintEntries === true;
  const rules: [broken: unknown, message: string][] = [
    [
      Boolean(flags.transformFt) !== (flags.groupWorldSize !== undefined),
      "--transform-ft and --group-world-size go together",
    ],
    [!entries && (flags.selectedRanks || flags.printStackTrace), "--selected-ranks and --print-stack-trace need -j"],
    [flags.pgFilters && !(entries || flags.verbose || flags.output), "--pg-filters needs -j, -v or -o"],
    [entries && flags.html, "-j gives no verdict, so it cannot go with --html"],
  ];
  const [, message] = rules.find(([broken]) => broken) ?? [];
  if (message) throw new DiagError("invalid_option", message);
}

function rankList(text: string, earlier: readonly number[] = []): number[] {
  const ranks = text.split(",").flatMap((part) => {
    const [, first, last = first] = /^\s*(\d+)(?:-(\d+))?\s*$/.exec(part) ?? [];
    if (!(Number(first) <= Number(last) && Number(last) < MAX_RANK))
      throw new InvalidArgumentError("Expected ranks such as 3 or 4-7.");
    return Array.from({ length: Number(last) - Number(first) + 1 }, (_, offset) => Number(first) + offset);
  });
  return [...earlier, ...ranks];
}
