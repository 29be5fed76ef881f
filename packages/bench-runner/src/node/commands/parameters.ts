import { DiagError } from "@diag/calls";

/** A parameter's values: a list, or the numbers from `min` to `max` in steps of `step` (default 1). */
export type ParameterValues =
  readonly string[] | { readonly min: number; readonly max: number; readonly step?: number | undefined };

export const MAX_COMMANDS = 10_000;

/** Every combination of the parameters' values, the first parameter changing fastest. */
export function combinations(parameters: Readonly<Record<string, ParameterValues>>): Record<string, string>[] {
  let all: Record<string, string>[] = [{}];
  for (const [name, given] of Object.entries(parameters)) {
    const values = "min" in given ? scan(name, given.min, given.max, given.step ?? 1) : given;
    checkCount(name, all.length * values.length);
    const earlier = all;
    all = values.flatMap((value) => earlier.map((combination) => ({ ...combination, [name]: value })));
  }
  return all;
}

/** Replaces each `{name}`. A value that holds braces is not replaced in turn. */
export function fillIn(template: string, values: Readonly<Record<string, string>>): string {
  return template.replace(/\{([^{}]+)\}/g, (whole, name: string) =>
    Object.hasOwn(values, name) ? String(values[name]) : whole,
  );
}

function scan(name: string, min: number, max: number, step: number): string[] {
  if (max < min) throw new DiagError("invalid_option", `parameter ${name}: its scan ends before it starts`);
  // Steps such as 0.1 are inexact in binary: a little slack keeps the last value, and rounding keeps them short.
  const length = Math.floor((max - min) / step + 1e-9) + 1;
  checkCount(name, length);
  return Array.from({ length }, (_, index) => String(Number((min + index * step).toFixed(12))));
}

function checkCount(name: string, count: number): void {
  if (count > MAX_COMMANDS) {
    throw new DiagError("too_large", `parameter ${name}: makes ${count} commands, and the limit is ${MAX_COMMANDS}`);
  }
}
