export { type CodedError, DiagError, isDiagError } from "./diag-error.ts";
export { fileError, systemCode } from "./file-error.ts";
export { validate } from "./validate.ts";
