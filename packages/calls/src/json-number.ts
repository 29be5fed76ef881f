import * as z from "zod";

/** A number, or a string where JSON cannot hold it: `"NaN"`, `"Infinity"`, `"-Infinity"`, or an integer beyond 2^53. */
export type JsonNumber = number | string;

export const jsonNumberSchema: z.ZodType<JsonNumber> = z.union([
  z.number(),
  z.string().regex(/^(NaN|-?Infinity|-?\d+)$/),
]);

export function toJsonNumber(value: number | bigint): JsonNumber {
  const asNumber = Number(value);
  const fits = typeof value === "bigint" ? Number.isSafeInteger(asNumber) : Number.isFinite(asNumber);
  return fits ? asNumber : String(value);
}

/** The nearest double; integers beyond 2^53 are rounded. */
export function fromJsonNumber(value: JsonNumber): number {
  return Number(value);
}
