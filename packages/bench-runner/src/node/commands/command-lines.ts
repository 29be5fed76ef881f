import { statSync } from "node:fs";
import { resolve } from "node:path";
import { DiagError } from "@diag/calls";
import { findProgram } from "@diag/io/node";
import { splitWords } from "../launch/split-words.ts";
import { combinations, fillIn, type ParameterValues } from "./parameters.ts";
import type { PrintedNumber } from "./printed-numbers.ts";

/** The commands to time and what surrounds them. In all of them, `{name}` stands for a parameter's value. */
export interface CommandOptions {
  /** The first is the baseline. */
  readonly commands: readonly string[];
  /** By position. Default: the command itself. */
  readonly names?: readonly string[] | undefined;
  readonly parameters?: Readonly<Record<string, ParameterValues>> | undefined;
  /**
   * "none", or a shell such as "bash --norc". Default: none, unless a command needs one; then all run under
   * `/bin/sh`. A shell's start-up is part of the times.
   */
  readonly shell?: string | undefined;
  /** Unmeasured runs of each command before its first measured one. Default: 0. */
  readonly warmup?: number | undefined;
  /** Run before all runs of a command. */
  readonly setup?: string | undefined;
  /** Run before each run: one for all commands, or one for each. */
  readonly prepare?: readonly string[] | undefined;
  /** Run after each run: one for all commands, or one for each. */
  readonly conclude?: readonly string[] | undefined;
  /** Run after all runs of a command. */
  readonly cleanup?: string | undefined;
  /** Time a command whatever its exit code, or with one of these. A crash still fails, and sides that end differently get no verdict. */
  readonly ignoreFailure?: boolean | readonly number[] | undefined;
  /** A command that goes first, as the baseline, and has no parameters. */
  readonly reference?: string | undefined;
  readonly referenceName?: string | undefined;
  /** A file that each run gets as its standard input. Default: nothing. */
  readonly input?: string | undefined;
  /**
   * Where standard output goes, for all commands or for each: "null" (default), "pipe", "inherit" for `onOutput`, or a
   * file that is new or empty.
   */
  readonly output?: readonly string[] | undefined;
  /** Is given what the commands whose `output` is "inherit" print. */
  readonly onOutput?: ((text: string) => void) | undefined;
  /** Numbers that the commands print. They are judged in place of the time. */
  readonly numbers?: readonly PrintedNumber[] | undefined;
  /**
   * The commands stay alive: for each line of input, they do their work and print a line that starts with "done". A
   * round starts them anew and interleaves their calls. Default: 6 rounds.
   */
  readonly worker?: boolean | undefined;
  /** With `worker`, the timed calls in each round. Default: 20. */
  readonly calls?: number | undefined;
}

/** One command with its parameters filled in. Its chores are argument lists for a shell. */
export interface CommandLine {
  readonly name: string;
  readonly parameters: Record<string, string>;
  readonly text: string;
  /** Absolute. */
  readonly input: string | undefined;
  /** "pipe", "inherit" or an absolute path. */
  readonly output: string | undefined;
  readonly chores: Readonly<Record<"setup" | "prepare" | "conclude" | "cleanup", readonly string[] | undefined>>;
}

const DEFAULT_SHELL = ["/bin/sh"];
// Outside single quotes, any of these may mean something to a shell.
const SHELL_SYNTAX = /[|&;<>()$`*?[{~#!\n\\]/;

export function expandCommands(options: CommandOptions): CommandLine[] {
  const { reference, referenceName, commands } = options;
  if (reference === undefined) return expand(options);
  // As in hyperfine, a list with an entry for each command has the reference's first.
  const part = (cut: (list: readonly string[]) => string[]): Partial<CommandOptions> =>
    Object.fromEntries(
      (["prepare", "conclude", "output"] as const).flatMap((key) => {
        const list = options[key] ?? [];
        if (list.length > 1 && list.length <= commands.length)
          throw new DiagError("invalid_option", `--${key} is needed once, or for the reference and for each command`);
        return list.length > 1 ? [[key, cut(list)]] : [];
      }),
    );
  const names = referenceName === undefined ? [] : [referenceName];
  return [
    ...expand({ ...options, ...part((list) => list.slice(0, 1)), commands: [reference], names, parameters: {} }),
    ...expand({ ...options, ...part((list) => list.slice(1)) }),
  ];
}

function expand(options: CommandOptions): CommandLine[] {
  const { commands, names = [] } = options;
  const filled = combinations(options.parameters ?? {}).flatMap((parameters) =>
    commands.map((template, position) => ({ parameters, template, position })),
  );
  // A list may have one entry for all, one for each command as given, or one for each after expansion.
  const pick = (list: readonly string[], flag: string, index: number, position: number): string | undefined => {
    if (list.length === filled.length) return list[index];
    if (list.length === commands.length) return list[position];
    if (list.length <= 1) return list[0];
    throw new DiagError("invalid_option", `${flag} is given ${list.length} times, for ${commands.length} commands`);
  };
  if (names.length > filled.length) throw new DiagError("invalid_option", "there are more names than commands");
  const shell = chosenShell(options.shell) ?? DEFAULT_SHELL;

  return filled.map(({ parameters, template, position }, index) => {
    const chore = (text: string | undefined): string[] | undefined =>
      text === undefined ? undefined : [...shell, "-c", fillIn(text, parameters)];
    const nameTemplate = (names.length > commands.length ? names[index] : names[position]) ?? template;
    const unused = Object.entries(parameters).filter(([name]) => !nameTemplate.includes(`{${name}}`));
    const suffix =
      unused.length > 0 && names.length <= commands.length
        ? ` (${unused.map((pair) => pair.join(" = ")).join(", ")})`
        : "";
    return {
      name: fillIn(nameTemplate, parameters) + suffix,
      parameters,
      text: fillIn(template, parameters),
      input: inputPath(options.input),
      output: outputOf(pick(options.output ?? [], "--output", index, position), options),
      chores: {
        setup: chore(options.setup),
        prepare: chore(pick(options.prepare ?? [], "--prepare", index, position)),
        conclude: chore(pick(options.conclude ?? [], "--conclude", index, position)),
        cleanup: chore(options.cleanup),
      },
    };
  });
}

function inputPath(input: string | undefined): string | undefined {
  if (input === undefined || input === "null") return undefined;
  const stats = statSync(input, { throwIfNoEntry: false });
  if (!stats) throw new DiagError("not_found", `${input}: no such file`);
  if (stats.isDirectory() || stats.isFIFO())
    throw new DiagError("not_a_file", `${input}: --input needs a file, which each run can read again`);
  return resolve(input);
}

function outputOf(output: string | undefined, { numbers = [], worker }: CommandOptions): string | undefined {
  if (output === undefined || output === "null") return undefined;
  if (output === "inherit") return output;
  if (numbers.length > 0 || worker)
    throw new DiagError("invalid_option", `--output ${output}: diag has to read the output itself`);
  if (output === "pipe") return output;
  const existing = statSync(output, { throwIfNoEntry: false });
  if (existing?.isDirectory() || (existing?.isFile() && existing.size > 0))
    throw new DiagError(
      "output_exists",
      `${output}: exists, and --output would replace it. Choose another path, or remove it`,
    );
  return resolve(output);
}

/** The shell that runs all the commands, or `undefined` for none. One for all keeps the comparison fair. */
export function shellFor(lines: readonly CommandLine[], option: string | undefined): readonly string[] | undefined {
  if (option !== undefined) return chosenShell(option);
  return lines.some(({ text }) => needsShell(text)) ? DEFAULT_SHELL : undefined;
}

function chosenShell(option: string | undefined): readonly string[] | undefined {
  if (option === undefined || option === "none") return undefined;
  const shell = option === "default" ? DEFAULT_SHELL : splitWords(option);
  if (findProgram(shell[0] ?? "") === undefined) throw new DiagError("missing_program", `${option}: no such shell`);
  return shell;
}

function needsShell(text: string): boolean {
  // Quoted text is plain, unless double quotes hold an expansion.
  const unquoted = text.replace(/'[^']*'|"[^"$`\\]*"/g, "");
  if (SHELL_SYNTAX.test(unquoted) || /['"]/.test(unquoted)) return true;
  // An assignment, or a word that only a shell knows, such as `cd`. A path may come to exist during set-up.
  const [program = ""] = splitWords(text);
  return program.includes("=") || (!program.includes("/") && findProgram(program) === undefined);
}
