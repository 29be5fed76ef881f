import { DiagError } from "@diag/calls";
import { findProgram } from "@diag/io/node";
import { splitWords } from "../launch/split-words.ts";
import { combinations, fillIn, type ParameterValues } from "./parameters.ts";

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
  /** Time a command whatever its exit code. A crash still fails, and sides that end differently get no verdict. */
  readonly ignoreFailure?: boolean | undefined;
}

/** One command with its parameters filled in. Its chores are argument lists for a shell. */
export interface CommandLine {
  readonly name: string;
  readonly parameters: Record<string, string>;
  readonly text: string;
  readonly chores: Readonly<Record<"setup" | "prepare" | "conclude" | "cleanup", readonly string[] | undefined>>;
}

const DEFAULT_SHELL = ["/bin/sh"];
// Outside single quotes, any of these may mean something to a shell.
const SHELL_SYNTAX = /[|&;<>()$`*?[{~#!\n\\]/;

export function expandCommands(options: CommandOptions): CommandLine[] {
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
      chores: {
        setup: chore(options.setup),
        prepare: chore(pick(options.prepare ?? [], "--prepare", index, position)),
        conclude: chore(pick(options.conclude ?? [], "--conclude", index, position)),
        cleanup: chore(options.cleanup),
      },
    };
  });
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
