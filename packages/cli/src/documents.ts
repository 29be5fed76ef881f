// The JSON documents that belong to no library. Commands import only their types, which keeps zod out of start-up.
import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";

export const doctorSchema = z.object({
  schema: schemaName("diag.doctor", 1),
  node: z.string(),
  programs: z.array(
    z.object({ name: z.string(), path: z.string().nullable(), enables: z.string(), install: z.string() }),
  ),
  warnings: z.array(warningSchema),
});
export type Doctor = z.infer<typeof doctorSchema>;

/** Where a command that serves pages is listening. */
export const serverSchema = z.object({
  schema: schemaName("diag.server", 1),
  url: z.string(),
  warnings: z.array(warningSchema),
});
export type Server = z.infer<typeof serverSchema>;
