// Source: https://github.com/sgl-project/sglang/blob/main/python/sglang/srt/debug_utils/comparator/meta_overrider.py
import { DiagError, isError, validate } from "@diag/calls";
import { type Source, textOf } from "@diag/io";
import { parse } from "yaml";
import * as z from "zod";
import { type Config, overrideSchema } from "../model/options/compare-options.ts";

// Room for some 50,000 rules. Anything larger is another file.
const MAX_YAML_BYTES = 2 ** 22;

/** The dims overrides in a YAML file, which may be empty. */
export function readOverrides(source: Source): Config["overrides"] {
  const { path } = source;
  const text = textOf(source, MAX_YAML_BYTES);
  let document: unknown;
  try {
    document = parse(text.replace(/\r\n?/g, "\n"), { merge: true, logLevel: "error" });
  } catch (cause) {
    const detail = isError(cause) ? cause.message.split(/:?\n/)[0] : "";
    throw new DiagError("wrong_format", `${path}: not valid YAML: ${detail}`, { cause });
  }
  const schema = z.strictObject({ overrides: z.array(overrideSchema).nullish() }).nullable();
  return validate(schema, document, path)?.overrides ?? [];
}
