import { schemaName, type Warning, warningSchema } from "@diag/calls";
import * as z from "zod";

/** Our own file in a viewer directory, which the viewer ignores. */
export const NOTES_NAME = "warnings.json";
export const NOTES_SCHEMA = { name: "diag.att.warnings", version: 1 } as const;

export const notesSchema = z.object({
  schema: schemaName(NOTES_SCHEMA.name, NOTES_SCHEMA.version),
  decoder: z.string().optional(),
  target: z.string().optional(),
  warnings: z.array(warningSchema),
});

/** False for a warning about what lay beside a run, which says nothing of a copy that was made from it. */
export function outlivesConversion({ code }: Warning): boolean {
  return code !== "directory_unused" && code !== "run_unread";
}
