import { jsonOf, onlyFile } from "@diag/io";
import { inputAt } from "@diag/io/node";
import { type CompareOptions, type Comparison, comparisonSchema } from "@diag/tensor-compare";
// Imported by `import()`, all of zod would be bundled, and every command would load 500 kB more.
import * as z from "zod";

const mapFileSchema = z.object({ tensorMap: comparisonSchema.shape.map.unwrap() });

export async function readMap(path: string): Promise<CompareOptions["map"]> {
  return jsonOf(onlyFile(await inputAt(path, {})), mapFileSchema).tensorMap;
}

/** A pair on each line, to be edited. */
export function formatMap({ map = [] }: Comparison): string {
  return `{"tensorMap": [${map.map((line) => `\n  ${JSON.stringify(line)}`).join(",")}\n]}\n`;
}
