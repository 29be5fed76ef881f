import type { InputOptions } from "@diag/att-output";
import { type Command, InvalidArgumentError, Option } from "commander";
import { repeated, wholeNumber } from "../../arguments.ts";

export const INPUT_HELP = "a folder of raw traces (*.att), a record stream or a viewer directory";

/** The flags of `addInputFlags`, as commander names them. */
export interface InputFlags extends Omit<InputOptions, "codeObjects" | "signal" | "onProgress"> {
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
    .option("--kernel <regex>", "the runs in which a kernel's name matches")
    .option("--dispatch <n>", "the runs with this dispatch number", wholeNumber)
    .option("--run <name>", "the run with this name, as `diag att list` gives it")
    .optionsGroup("Reading the input:")
    .option("--code-index <file>", "a code.json to use instead of disassembling; its addresses stand")
    .option("--code-object <file>", "an ELF file to disassemble, instead of those in the folder (repeatable)", repeated)
    .option("--load-base <address>", "where the ELF file was loaded, for a trace without markers", address)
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

export function frameOption(): Option {
  const help = "which frame of inlined code counts as its source line (default: innermost)";
  return new Option("--frame <which>", help).choices(["innermost", "outermost"]);
}

export function inputOptions(flags: InputFlags): InputOptions {
  const { codeIndex, codeObject, loadBase, objdump, decoder, decoderLibrary, kernel, dispatch, run } = flags;
  return { codeIndex, codeObjects: codeObject, loadBase, objdump, decoder, decoderLibrary, kernel, dispatch, run };
}

export function address(text: string): bigint {
  if (!/^(0x[0-9a-f]{1,16}|\d{1,20})$/i.test(text.trim())) {
    throw new InvalidArgumentError("Expected an address, in decimal or as 0x….");
  }
  return BigInt(text);
}
