import { closest } from "fastest-levenshtein";
import type { TaskOptions } from "./task-options.ts";
import type { Warning } from "./warning.ts";

/** The names of a call's options. The compiler keeps the list complete. */
export type OptionNames<Options> = { readonly [Name in keyof Options]-?: true };

export const TASK_OPTIONS: OptionNames<TaskOptions> = { signal: true, onProgress: true };

/** A warning for each option that `call` does not know. Released programs may pass some, so they are no error. */
export function optionWarnings<Options extends object>(
  call: string,
  given: Options,
  known: NoInfer<OptionNames<Options>>,
): Warning[] {
  return Object.entries(given)
    .filter(([name, value]) => value !== undefined && !Object.hasOwn(known, name))
    .map(([name]) => ({
      code: "unknown_option",
      message: `${call} has no option "${name}", and ignored it. The nearest is "${closest(name, Object.keys(known))}".`,
    }));
}

/** The result, with `warnings` before its own. */
export function withWarnings<Result extends { readonly warnings: readonly Warning[] }>(
  result: Result,
  warnings: readonly Warning[],
): Result {
  return warnings.length === 0 ? result : { ...result, warnings: [...warnings, ...result.warnings] };
}
