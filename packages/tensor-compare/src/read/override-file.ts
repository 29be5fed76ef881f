import { DiagError, validate } from "@diag/calls";
import { readText } from "@diag/io/node";
import { parse } from "yaml";
import * as z from "zod";
import { type Config, overrideSchema } from "../options/compare-options.ts";

const MAX_YAML_BYTES = 2 ** 22;

/** The dims overrides in a YAML file, which may be empty. */
export async function readOverrides(path: string): Promise<Config["overrides"]> {
  const text = await readText(path, MAX_YAML_BYTES);
  let document: unknown;
  try {
    document = parse(text.replace(/\r\n?/g, "\n"), { merge: true, logLevel: "error" });
  } catch (cause) {
    const detail = cause instanceof Error ? cause.message.split(/:?\n/)[0] : "";
    throw new DiagError("wrong_format", `${path}: not valid YAML: ${detail}`, { cause });
  }
  const schema = z.strictObject({ overrides: z.array(overrideSchema).nullish() }).nullable();
  return validate(schema, document, path)?.overrides ?? [];
}
