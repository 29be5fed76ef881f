export { fromJsonNumber, type JsonNumber, jsonNumberSchema, toJsonNumber } from "./json-number.ts";
export { schemaName } from "./schema-name.ts";
export { type Warning, warningSchema } from "./warning.ts";
