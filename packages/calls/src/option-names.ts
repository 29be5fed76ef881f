import { distance } from "fastest-levenshtein";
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
      message: `${call} has no option "${name}", and ignored it. The nearest is "${nearest(name, Object.keys(known))}".`,
    }));
}

/** A name may also lack its ending, as "margin" does for "marginPercent", so a match of the start counts nearly in full. */
function nearest(given: string, known: readonly string[]): string | undefined {
  const cost = (name: string): number => {
    const [a, b] = [given.toLowerCase(), name.toLowerCase()];
    return Math.min(distance(a, b), distance(a, b.slice(0, a.length)) + 1);
  };
  return known.toSorted((a, b) => cost(a) - cost(b))[0];
}

/** The result, with `warnings` before its own. */
export function withWarnings<Result extends { readonly warnings: readonly Warning[] }>(
  result: Result,
  warnings: readonly Warning[],
): Result {
  return warnings.length === 0 ? result : { ...result, warnings: [...warnings, ...result.warnings] };
}
