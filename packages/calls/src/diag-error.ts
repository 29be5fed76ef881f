/**
 * Bad input or bad usage. The message is one line that names the file and the cause, and may be reworded;
 * `code` is stable. Each library carries its own copy of the class, so test `code`, not `instanceof`.
 *
 * Codes that all libraries share: `not_found`, `permission_denied`, `not_a_file`, `not_a_folder`, `disk_full`,
 * `io_error`, `empty_file`, `wrong_format`, `truncated`, `unsupported`, `too_large`, `invalid_option`,
 * `output_exists` and `missing_program`. A library's README lists those of its own.
 */
export interface CodedError extends Error {
  readonly name: "DiagError";
  readonly code: string;
}

/** Libraries export only {@link CodedError}, under this name: a class in their types would promise a value. */
export class DiagError extends Error implements CodedError {
  override readonly name = "DiagError";
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** True for a {@link DiagError} from any library's copy of the class. */
export function isDiagError(error: unknown): error is DiagError {
  return error instanceof Error && error.name === "DiagError" && "code" in error;
}
