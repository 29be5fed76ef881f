import { type Input, onlyFile, withArchives } from "@diag/io";
import type { Request } from "./find-runs.ts";
import type { InputOptions } from "./input-options.ts";

/** Lends `work` the input with its archives open, and with no host. */
export function withRequest<T>(
  given: Input,
  options: InputOptions,
  work: (request: Request) => Promise<T>,
): Promise<T> {
  const sideInputs = options.codeIndex ? [options.codeIndex] : [];
  return withArchives([given, ...sideInputs], options, ([input, index]) =>
    work({ ...options, input, codeIndex: index && onlyFile(index), prefersRaw: index !== undefined, host: {} }),
  );
}
