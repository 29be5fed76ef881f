import { DiagError } from "@diag/calls";
import type { Source } from "@diag/io";
import { type Int64, toInt64 } from "../../model/int64.ts";

export const CODE_OBJECT_NAME = /(code_object.*\.out|_\d+\.out|\.co|\.hsaco)$/i;

export interface CodeObjectFile {
  readonly file: Source;
  readonly id: Int64;
  /** Added to the file's own addresses. */
  readonly loadBase: Int64;
  /** The addresses in the file at which waves started. With them, only those kernels are wanted. */
  readonly entries?: readonly number[];
}

/**
 * rocprofv3 names a code object `<pid>_<target>_code_object_id_<id>.out`; a file with no id gets 0.
 * With a load base, the file that has id 0, or else the only file, gets absolute addresses.
 */
export function identifyCodeObjects(files: readonly Source[], loadBase: Int64): CodeObjectFile[] {
  const fileById = new Map<Int64, Source>();
  for (const file of files) {
    const id = toInt64(BigInt(/_(\d{1,20})(\.[^.]*)?$/.exec(file.name)?.[1] ?? 0));
    const rival = fileById.get(id);
    if (rival !== undefined) {
      const advice = "End each name in _<id>, or choose with --code-object";
      throw new DiagError(
        "ambiguous_code_objects",
        `${file.path}: has code object id ${id}, and so has ${rival.path}. ${advice}`,
      );
    }
    fileById.set(id, file);
  }
  if (loadBase !== 0 && files.length > 1 && !fileById.has(0)) {
    const message = `${files[0]?.path}: --load-base places one code object, and there are ${files.length}`;
    throw new DiagError("ambiguous_code_objects", `${message}. Choose with --code-object`);
  }
  return [...fileById].map(([id, file]) =>
    loadBase !== 0 && (id === 0 || files.length === 1) ? { file, id: 0, loadBase } : { file, id, loadBase: 0 },
  );
}
