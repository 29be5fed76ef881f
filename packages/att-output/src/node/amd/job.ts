import type { CodeIndex, Pc } from "../../model/code-index.ts";
import { byAddress } from "../../model/control-flow.ts";
import { addInt64 } from "../../model/int64.ts";

/** The child process writes its records to this descriptor, since the library may print to the standard ones. */
export const RECORDS_DESCRIPTOR = 4;

export interface AmdLine {
  readonly pc: Pc;
  readonly isa: string;
  readonly bytes: number;
}

export interface AmdJob {
  readonly library: string;
  /** The trace, and its path for messages. */
  readonly file: string;
  readonly path: string;
  readonly lines: readonly AmdLine[];
}

export type AmdOutcome =
  { kind: "decoded" } | { kind: "no_koffi" } | { kind: "unloadable" | "refused"; reason: string };

/** The library steps through the code by sizes, so each instruction reaches to the next one that is indexed. */
export function toAmdLines(code: CodeIndex): AmdLine[] {
  return byAddress(code.rows).map(({ entry: { pc, isa } }, index, sorted) => {
    const next = sorted[index + 1]?.entry.pc;
    const distance = next?.codeObjectId === pc.codeObjectId ? Number(addInt64(next.address, -pc.address)) : 0;
    return { pc, isa, bytes: Math.max(distance, 4) };
  });
}
