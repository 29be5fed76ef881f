// The JSON documents that belong to no library. Commands import only their types, which keeps zod out of start-up.
import { schemaName, warningSchema } from "@diag/calls";
import * as z from "zod";

export const doctorSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.doctor", 1),
  /** The version of Node that runs diag. */
  node: z.string(),
  /** The outside programs that some features need. */
  programs: z.array(
    z.object({
      /** The command that was sought. */
      name: z.string(),
      /** Where it was found. Null if it was not. */
      path: z.string().nullable(),
      /** The features that need it. */
      enables: z.string(),
      /** How to get it. */
      install: z.string(),
    }),
  ),
  /** Empty today. Every document has this field. */
  warnings: z.array(warningSchema),
});
export type Doctor = z.infer<typeof doctorSchema>;

/** Where a command that serves pages is listening. */
export const serverSchema = z.object({
  /** The document's format and its version. */
  schema: schemaName("diag.server", 1),
  /** The front page, with the token if there is one. */
  url: z.string(),
  /** Empty today. Every document has this field. */
  warnings: z.array(warningSchema),
});
export type Server = z.infer<typeof serverSchema>;
