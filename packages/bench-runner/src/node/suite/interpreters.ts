import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { promisify } from "node:util";
import { DiagError } from "@diag/calls";
import { findProgram } from "@diag/io/node";
import type { Language } from "../../model/plugins.ts";
import { splitWords } from "../launch/split-words.ts";
import { readSuiteFolder, type SuiteFolder } from "./suite-folder.ts";

/** One interpreter, and the suite that it runs. */
export interface InterpreterOptions {
  /** A path, or a name on PATH. */
  readonly program: string;
  /** The suite's folder. A relative one is sought beside the interpreter's folder first, then in the working folder. */
  readonly suite: string;
  /** Default: the program's path without its last two parts, so `out/new/bin/python` is `out/new`. */
  readonly name?: string | undefined;
  /** Words, or one string that is split by a shell's quoting. */
  readonly args?: string | readonly string[] | undefined;
  readonly benchmarkArgs?: string | readonly string[] | undefined;
}

export interface Interpreter extends SuiteFolder {
  readonly name: string;
  readonly program: string;
  readonly args: readonly string[];
  readonly benchmarkArgs: readonly string[];
  readonly language: Language;
  readonly suite: string;
}

// The original's name for the system's Python 3.8.
const ALIASES = new Map([["fbcode-python", "python3.8"]]);

/** Finds the program, the suite and its language, with relative paths taken from `cwd`. */
export async function resolveInterpreter(
  options: InterpreterOptions,
  languages: readonly Language[],
  cwd: string,
): Promise<Interpreter> {
  const wanted = ALIASES.get(options.program) ?? options.program;
  const found = findProgram(wanted, cwd);
  if (found === undefined) {
    throw new DiagError("missing_program", `${wanted}: ${wanted.includes("/") ? "no such program" : "not on PATH"}`);
  }
  const besideProgram = resolve(dirname(found), "..", options.suite);
  const suite = wanted.includes("/") && existsSync(besideProgram) ? besideProgram : resolve(cwd, options.suite);
  const [language, folder] = chooseLanguage(suite, found, languages);
  return {
    name: options.name ?? (options.program.split("/").slice(0, -2).join("/").replace(/^\.$/, "") || options.program),
    program: language.name === "python" ? await behindShim(found) : found,
    args: wordsOf(options.args),
    benchmarkArgs: wordsOf(options.benchmarkArgs),
    language,
    suite,
    ...folder,
  };
}

function chooseLanguage(suite: string, program: string, languages: readonly Language[]): [Language, SuiteFolder] {
  const all = languages.map((language): [Language, SuiteFolder] => [language, readSuiteFolder(suite, language)]);
  const byProgram = all.filter(([language]) => language.interpreterPattern.test(basename(program)));
  const possible = byProgram.length > 0 ? byProgram : all;
  const [first, second] = possible.filter(([, { files }]) => files.size > 0);
  if (!first) {
    const patterns = possible.flatMap(([language]) => language.extensions.map((extension) => `*${extension}`));
    throw new DiagError("no_benchmarks", `${suite}: holds no benchmark (${patterns.join(", ")})`);
  }
  if (second && byProgram.length === 0) {
    throw new DiagError(
      "invalid_option",
      `${suite}: holds ${first[0].name} and ${second[0].name}. Choose with --language`,
    );
  }
  return first;
}

/** pyenv and asdf put a shell script on PATH, whose own start-up would be measured. */
async function behindShim(program: string): Promise<string> {
  if (basename(dirname(program)) !== "shims") return program;
  const asked = await promisify(execFile)(program, ["-c", "import sys; print(sys.executable)"]).catch(() => undefined);
  return asked?.stdout.trim() || program;
}

function wordsOf(args: string | readonly string[] = []): readonly string[] {
  return typeof args === "string" ? splitWords(args) : args;
}
