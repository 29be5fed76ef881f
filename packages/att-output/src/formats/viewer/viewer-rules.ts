// What ROCprof Compute Viewer 0.2.0 needs of a directory's index files. It swallows most faults, and silently drops
// a row or the rest of a file. Our own reader is more lenient in places, so these are checked apart from reading.
import type { Warning } from "@diag/calls";
import { isDiagError } from "@diag/calls";
import { type Folder, fileAt, joinPath, parseJson, textOf } from "@diag/io";
import * as z from "zod";
import { hasOldRows } from "../code/code-document.ts";
import { MANIFEST_NAME, manifestSchema, readManifest } from "./manifest.ts";

// One fault tends to repeat in every row, and the first few show it.
const MAX_PROBLEMS_PER_FILE = 20;
const number = z.number();

const codeRowSchema = z.tuple(
  [
    z.string(),
    z.unknown(),
    number,
    z.string().nullable(),
    number,
    number,
    number.max(2 ** 32 - 1),
    number,
    number,
    number,
  ],
  z.unknown(),
);

const rowsOf = (width: number) =>
  z
    .array(
      z.custom(
        (row) => Array.isArray(row) && row.length >= width && row.every(Number.isFinite),
        `expected ${width} numbers`,
      ),
    )
    .nullable();

const occupancySchema = z
  .object({
    version: z.string().optional(),
    dispatches: z.record(z.string(), z.string()).nullish(),
    events: z.record(z.string(), z.array(z.looseObject({ kind: z.enum(["event", "dispatch"]) })).nullable()).nullish(),
  })
  .catchall(z.unknown())
  .and(z.looseRecord(z.string().regex(/^\d+$/), rowsOf(6)));

const RULES: readonly { file: string; schema: z.ZodType; loss: string }[] = [
  {
    file: MANIFEST_NAME,
    schema: manifestSchema.extend({ gfxip: z.int(), gfxv: z.string() }),
    loss: "The viewer would not show all waves",
  },
  {
    file: "code.json",
    schema: z.object({ code: z.array(codeRowSchema).nullable() }),
    loss: "The viewer would skip or misread the row",
  },
  { file: "occupancy.json", schema: occupancySchema, loss: "The viewer would drop occupancy" },
];

export function checkIndexFiles(dir: Folder): Warning[] {
  const problems = checkWaveNames(dir);
  for (const { file, schema, loss } of RULES) {
    const path = joinPath(dir.path, file);
    if (!dir.get(file)) continue;
    try {
      const document = parseJson(textOf(fileAt(dir, file)), path);
      if (hasOldRows(Object(document).code)) return [...problems, oldLayout(dir)];
      const issues = schema.safeParse(document).error?.issues ?? [];
      for (const { path: field, message } of issues.slice(0, MAX_PROBLEMS_PER_FILE)) {
        problems.push({ code: "viewer_rule", message: `${path}: ${field.join(".")}: ${message}. ${loss}.` });
      }
    } catch (error) {
      // Reading the directory names a file that is no JSON at all.
      if (!isDiagError(error)) throw error;
    }
  }
  return problems;
}

function oldLayout(dir: Folder): Warning {
  const cure = "diag reads it, and `diag att convert` rewrites it for the viewer";
  return {
    code: "viewer_rule",
    message: `${dir.path}: an older rocprofv3 wrote this, and the viewer would skip its code. ${cure}.`,
  };
}

/** The viewer finds code.json by cutting a wave file's path at its last "se". */
function checkWaveNames(dir: Folder): Warning[] {
  try {
    const misnamed = readManifest(dir).slots.flatMap((slot) =>
      slot.files().filter((file) => file.lastIndexOf("se") !== 0),
    );
    return misnamed.slice(0, MAX_PROBLEMS_PER_FILE).map((file) => ({
      code: "viewer_rule",
      message: `${joinPath(dir.path, MANIFEST_NAME)}: for the viewer, ${file} must start with "se", and hold that only once.`,
    }));
  } catch (error) {
    if (isDiagError(error) && error.cause instanceof z.ZodError)
      return [{ code: "viewer_rule", message: `${error.message}.` }];
    throw error;
  }
}
