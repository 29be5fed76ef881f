import { isError } from "./any-realm.ts";
import { DiagError, isDiagError } from "./diag-error.ts";
import type { DiagErrorCode } from "./error-codes.ts";

const BY_SYSTEM_CODE: Readonly<Record<string, readonly [code: DiagErrorCode, cause: string]>> = {
  ENOENT: ["not_found", "no such file or folder"],
  EACCES: ["permission_denied", "permission denied"],
  EPERM: ["permission_denied", "permission denied"],
  EROFS: ["permission_denied", "the file system is read-only"],
  EISDIR: ["not_a_file", "is a folder, where a file is needed"],
  ENOTDIR: ["not_a_folder", "a file stands where a folder is needed"],
  EEXIST: ["output_exists", "a file is already in the way"],
  ENOSPC: ["disk_full", "the disk is full"],
  EDQUOT: ["disk_full", "the disk quota is used up"],
  EFBIG: ["disk_full", "the file would outgrow the size that is allowed"],
  ENAMETOOLONG: ["io_error", "the name is too long"],
  ERR_FS_FILE_TOO_LARGE: ["too_large", "too large to read whole"],
};

/** The `code` of a Node system error, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  return isError(error) && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/**
 * Turns a failed system call on `path` into a {@link DiagError}. Anything else (our own errors, an abort,
 * a bug) comes back unchanged, so `throw fileError(path, error)` is right in any catch block.
 */
export function fileError(path: string, cause: unknown): unknown {
  if (!isError(cause) || isDiagError(cause)) return cause;
  const known = BY_SYSTEM_CODE[systemCode(cause) ?? ""];
  if (known) return new DiagError(known[0], `${path}: ${known[1]}`, { cause });
  return "syscall" in cause ? new DiagError("io_error", `${path}: ${cause.message}`, { cause }) : cause;
}
