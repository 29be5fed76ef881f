import type { InputOptions, ReportOptions } from "@diag/att-output";
import { type Command, InvalidArgumentError, Option } from "commander";
import { repeated, wholeNumber } from "../../arguments.ts";

export const INPUT_HELP =
  "rocprofv3's output folder, raw traces (*.att), a record stream, a viewer directory, an archive, or -";

/** The flags of `addInputFlags`, as commander names them. Those in lists may be given once for each input. */
export interface InputFlags extends Pick<InputOptions, "objdump" | "decoder" | "decoderLibrary"> {
  readonly kernel?: string[];
  readonly dispatch?: number[];
  readonly run?: string[];
  readonly codeIndex?: string[];
  readonly loadBase?: bigint[];
  readonly codeObject?: string[];
  readonly json?: boolean;
}

export interface SourceFlags {
  readonly sourceRoot?: string[];
  readonly waitRules?: "fixed" | "amd";
}

/** Declares `--json` and how to read the input. Call it last, since it opens a group in the help. */
export function addInputFlags(command: Command): Command {
  return command
    .option("--json", "print one JSON document")
    .optionsGroup("Choosing a run:")
    .option("--kernel <regex>", "the runs in which a kernel's name matches", repeated)
    .option("--dispatch <n>", "the runs with this dispatch number", collected(wholeNumber))
    .option("--run <name>", "the run with this name, as `diag att list` gives it", repeated)
    .optionsGroup("Reading the input:")
    .option("--code-index <file>", "a code.json to use instead of disassembling; its addresses stand", repeated)
    .option("--code-object <file>", "an ELF file to disassemble, instead of those in the folder (repeatable)", repeated)
    .option("--load-base <address>", "where the ELF file was loaded, for a trace without markers", collected(address))
    .option("--objdump <program>", "the llvm-objdump to use (default: on PATH or in a ROCm install)")
    .addOption(new Option("--decoder <name>", "what decodes raw traces (default: builtin)").choices(["builtin", "amd"]))
    .option("--decoder-library <path>", "AMD's librocprof-trace-decoder.so, or its folder");
}

export function addSourceFlags(command: Command): Command {
  const rules = new Option("--wait-rules <rules>", "amd keeps the gaps in AMD's waitcnt rules (default: fixed)");
  return command
    .option("--source-root <dir>", "a folder from which source files may be taken (repeatable)", repeated)
    .addOption(rules.choices(["fixed", "amd"]));
}

export interface AnalysisFlags extends SourceFlags, Pick<ReportOptions, "frame"> {
  readonly html?: string;
}

export function addAnalysisFlags(command: Command): Command {
  const frame = new Option("--frame <which>", "the frame of inlined code that is its source line (default: innermost)");
  command.option("--html <file>", "write a page with source, instructions and a wave timeline");
  return addSourceFlags(command.addOption(frame.choices(["innermost", "outermost"])));
}

export function analysisOptions({ frame, waitRules, sourceRoot, html }: AnalysisFlags): ReportOptions {
  return { frame, waitRules, sourceRoots: sourceRoot, pictures: html !== undefined };
}

/** Takes the last value of each flag, or for the first of two inputs the first. */
export function inputOptions(flags: InputFlags, which: "first" | "last" = "last"): InputOptions {
  const pick = <T>(values: readonly T[] | undefined): T | undefined => values?.at(which === "first" ? 0 : -1);
  const { objdump, decoder, decoderLibrary } = flags;
  return {
    kernel: pick(flags.kernel),
    dispatch: pick(flags.dispatch),
    run: pick(flags.run),
    codeIndex: pick(flags.codeIndex),
    loadBase: pick(flags.loadBase),
    codeObjects: flags.codeObject,
    objdump,
    decoder,
    decoderLibrary,
  };
}

function collected<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

function address(text: string): bigint {
  if (!/^(0x[0-9a-f]{1,16}|\d{1,20})$/i.test(text.trim())) {
    throw new InvalidArgumentError("Expected an address, in decimal or as 0x….");
  }
  return BigInt(text);
}
