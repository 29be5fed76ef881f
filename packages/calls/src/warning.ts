import * as z from "zod";

/** A doubt about a result. `code` is stable; `message` says what to try. */
export interface Warning {
  code: string;
  message: string;
}

export const warningSchema: z.ZodType<Warning> = z.object({ code: z.string(), message: z.string() });
