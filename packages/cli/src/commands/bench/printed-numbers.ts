import type { TimeCommandsOptions } from "@diag/bench-runner";
import { DiagError } from "@diag/calls";
import type { Command } from "commander";
import { repeated } from "../../arguments.ts";

export interface NumberFlags {
  maximize?: string[];
  minimize?: string[];
}

export function addNumberFlags(command: Command): Command {
  return command
    .option("--maximize <name=regex>", "judge a printed number, the regex's first group; higher is better", repeated)
    .option("--minimize <name=regex>", "the same where lower is better", repeated);
}

export function numbersOf({ maximize = [], minimize = [] }: NumberFlags): TimeCommandsOptions["numbers"] {
  const parse = (text: string, better: "higher" | "lower") => {
    const [, name, pattern] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
    if (name && pattern) return { name, pattern, better };
    throw new DiagError("invalid_option", `${text}: expected NAME=REGEX, such as 'speed=([0-9.]+) tokens/s'`);
  };
  return [...maximize.map((text) => parse(text, "higher")), ...minimize.map((text) => parse(text, "lower"))];
}
