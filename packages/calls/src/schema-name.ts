import * as z from "zod";

/**
 * The schema of the `schema` field that opens every JSON document, such as
 * `{ name: "diag.flight.analysis", version: 1 }`. New fields keep the version; a changed meaning raises it.
 */
export function schemaName<const Name extends `diag.${string}`, const Version extends number>(
  name: Name,
  version: Version,
): z.ZodObject<{
  /** Which kind of document this is. */
  name: z.ZodLiteral<Name>;
  /** New fields keep the version; a changed meaning raises it. */
  version: z.ZodLiteral<Version>;
}> {
  return z.object({ name: z.literal(name), version: z.literal(version) });
}
