import type * as z from "zod";
import { DiagError } from "./diag-error.ts";
import type { DiagErrorCode } from "./error-codes.ts";

/**
 * Checks outside data against a schema. The error reads `<subject>: <field>: <what is wrong>`, so `subject`
 * is a file name or a function name; for a function's options pass the code `invalid_option`.
 */
export function validate<T>(
  schema: z.ZodType<T>,
  value: unknown,
  subject: string,
  code: DiagErrorCode = "wrong_format",
): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const issue = result.error.issues[0];
  const parts = [subject, issue?.path.map(String).join("."), issue?.message];
  throw new DiagError(code, parts.filter(Boolean).join(": "), { cause: result.error });
}
