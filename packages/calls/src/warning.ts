import * as z from "zod";

/** A doubt about a result. `code` is stable; `message` says what to try. */
export interface Warning {
  /** The kind of doubt. It stays the same between releases. */
  code: string;
  /** What is wrong and what to try, for a person. It may be reworded. */
  message: string;
}

export const warningSchema: z.ZodType<Warning> = z.object({ code: z.string(), message: z.string() });
