import { isError } from "./any-realm.ts";
import type { DiagErrorCode } from "./error-codes.ts";

/**
 * Bad input or bad usage. The message is one line that names the file and the cause, and may be reworded;
 * `code` is stable. Each library carries its own copy of the class, so use `isDiagError`, not `instanceof`.
 */
export interface CodedError extends Error {
  /** The same in every library. */
  readonly name: "DiagError";
  /** The kind of cause, such as "not_found". It stays the same between releases. */
  readonly code: string;
}

/** Libraries export only {@link CodedError}, under this name: a class in their types would promise a value. */
export class DiagError extends Error implements CodedError {
  override readonly name = "DiagError";
  readonly code: DiagErrorCode;

  constructor(code: DiagErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/**
 * True for bad input or bad usage, reported by any diag library. Anything else is an abort or a bug.
 *
 * @example
 * if (isDiagError(error) && error.code === "not_found") console.log(error.message);
 */
export function isDiagError(error: unknown): error is CodedError & { readonly code: DiagErrorCode } {
  return isError(error) && error.name === "DiagError" && "code" in error;
}
