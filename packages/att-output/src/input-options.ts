import type { TaskOptions } from "@diag/calls";
import type { Input } from "@diag/io";
import * as z from "zod";

/** Which of an input's runs to use. Default: all. */
export interface RunChoice {
  /** Keeps the runs in which the name of a kernel matches this regular expression. */
  readonly kernel?: string | RegExp | undefined;
  /** Keeps the runs with this dispatch number. */
  readonly dispatch?: number | undefined;
  /** Keeps the run with this name, as `listRuns` gives it. */
  readonly run?: string | undefined;
}

/** How to read a folder of raw traces, a record stream or a viewer directory, and which of its runs. */
export interface InputOptions extends RunChoice, TaskOptions {
  /**
   * A `code.json`, without which raw traces stay unmatched to code: the core cannot disassemble.
   * Default for a record stream: the `code-index.json` in its folder.
   */
  readonly codeIndex?: Input | undefined;
}

export const taskShape = {
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: z.custom<TaskOptions["onProgress"]>((value) => typeof value === "function").optional(),
};

export const choiceShape = {
  kernel: z.union([z.instanceof(RegExp), z.string().refine(isPattern, "not a valid regular expression")]).optional(),
  dispatch: z.int().min(0).optional(),
  run: z.string().optional(),
};

export const inputShape = {
  ...taskShape,
  ...choiceShape,
  codeIndex: z
    .custom<Input>((value) => ["file", "folder"].includes(Object(value).kind), "expected a source")
    .optional(),
};

function isPattern(text: string): boolean {
  try {
    return Boolean(new RegExp(text));
  } catch {
    return false;
  }
}
