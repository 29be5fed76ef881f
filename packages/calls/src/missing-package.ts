import { DiagError } from "./diag-error.ts";

/** For an optional native package that did not load. `need` is such as "pictures need". */
export function missingPackage(need: string, name: string, cause?: unknown): DiagError {
  const message = `${need} the ${name} package, which did not load. Install it: npm install --include=optional ${name}`;
  return new DiagError("missing_program", message, { cause });
}
