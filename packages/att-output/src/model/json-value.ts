/** A number with a fraction or an exponent, kept as written so that `1.0` is copied as `1.0`. */
export class Decimal {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** A Map, because a plain object would reorder keys such as "10" and "2". */
export type JsonObject = ReadonlyMap<string, JsonValue>;

/** JSON without loss: integers beyond 2^53 are bigints, and keys keep their order. */
export type JsonValue = null | boolean | number | bigint | string | Decimal | readonly JsonValue[] | JsonObject;

export function isJsonObject(value: JsonValue | undefined): value is JsonObject {
  return value instanceof Map;
}

export function isJsonArray(value: JsonValue | undefined): value is readonly JsonValue[] {
  return Array.isArray(value);
}

/** The value as `JSON.parse` would give it, bigints apart: the form that zod checks. */
export function toPlain(value: JsonValue | undefined): unknown {
  if (value instanceof Decimal) return Number(value.text);
  if (isJsonArray(value)) return value.map(toPlain);
  return isJsonObject(value) ? Object.fromEntries([...value].map(([key, item]) => [key, toPlain(item)])) : value;
}
