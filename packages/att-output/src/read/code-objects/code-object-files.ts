import { basename, extname } from "node:path";
import { DiagError } from "@diag/calls";
import { type Int64, toInt64 } from "../../model/int64.ts";

export const CODE_OBJECT_NAME = /(code_object.*\.out|_\d+\.out|\.co|\.hsaco)$/i;

export interface CodeObjectFile {
  readonly path: string;
  readonly id: Int64;
  /** Added to the file's own addresses. */
  readonly loadBase: Int64;
}

/**
 * rocprofv3 names a code object `<pid>_<target>_code_object_id_<id>.out`; a file with no id gets 0.
 * With a load base, the file that has id 0, or else the only file, gets absolute addresses.
 */
export function identifyCodeObjects(paths: readonly string[], loadBase: Int64): CodeObjectFile[] {
  const pathById = new Map<Int64, string>();
  for (const path of paths) {
    const id = toInt64(BigInt(/_(\d{1,20})$/.exec(basename(path, extname(path)))?.[1] ?? 0));
    const rival = pathById.get(id);
    if (rival !== undefined) {
      const advice = "End each name in _<id>, or choose with --code-object";
      throw new DiagError(
        "ambiguous_code_objects",
        `${path}: has code object id ${id}, and so has ${rival}. ${advice}`,
      );
    }
    pathById.set(id, path);
  }
  if (loadBase !== 0 && paths.length > 1 && !pathById.has(0)) {
    const message = `${paths[0]}: --load-base places one code object, and there are ${paths.length}`;
    throw new DiagError("ambiguous_code_objects", `${message}. Choose with --code-object`);
  }
  return [...pathById].map(([id, path]) =>
    loadBase !== 0 && (id === 0 || paths.length === 1) ? { path, id: 0, loadBase } : { path, id, loadBase: 0 },
  );
}
