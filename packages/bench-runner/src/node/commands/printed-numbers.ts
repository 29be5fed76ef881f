import { DiagError } from "@diag/calls";
import * as z from "zod";
import { printedNumber } from "../../formats/tool-output/printed-number.ts";
import type { MetricDefinition } from "../../model/metric.ts";
import { CommandFailure } from "../launch/runner.ts";

/** A number that the command prints, such as its tokens a second. */
export interface PrintedNumber {
  readonly name: string;
  /** A regular expression whose first group is the number. Its last match counts, on stdout or else on stderr. */
  readonly pattern: string;
  readonly better: "higher" | "lower";
}

export const printedNumbersSchema = z.array(
  z.object({ name: z.string().min(1), pattern: z.string().min(1), better: z.enum(["higher", "lower"]) }),
);

export interface NumberReader {
  readonly metrics: readonly MetricDefinition[];
  /** Throws a `CommandFailure` where a number is missing. */
  read(stdout: string, stderr: string): Record<string, number>;
}

export function numberReader(numbers: readonly PrintedNumber[] = []): NumberReader {
  const patterns = numbers.map(({ name, pattern }) => {
    try {
      return { name, pattern: new RegExp(pattern) };
    } catch (cause) {
      throw new DiagError("invalid_option", `${name}: ${pattern} is no regular expression`, { cause });
    }
  });
  return {
    metrics: numbers.map(({ name, better }) => ({ name, unit: "number", higherIsBetter: better === "higher" })),
    read(stdout, stderr) {
      try {
        return Object.fromEntries(
          patterns.map(({ name, pattern }) => [name, printedNumber(pattern, [stdout, stderr])]),
        );
      } catch (error) {
        throw new CommandFailure((error as Error).message, (stderr || stdout).slice(-4096));
      }
    },
  };
}
