export { type CodedError, DiagError, isDiagError } from "./diag-error.ts";
export { fileError, systemCode } from "./file-error.ts";
export { fromJsonNumber, type JsonNumber, jsonNumberSchema, toJsonNumber } from "./json-number.ts";
export { mapLimited } from "./map-limited.ts";
export { createPacer } from "./pacer.ts";
export { schemaName } from "./schema-name.ts";
export type { Progress, TaskOptions } from "./task-options.ts";
export { validate } from "./validate.ts";
export { type Warning, warningSchema } from "./warning.ts";
