import * as fc from "fast-check";
import { mutatedBytes, mutatedTokens } from "./mutations.ts";

/**
 * Gives `read` the sample, which it must take, and then damaged copies, which it may refuse only with a DiagError.
 * `pnpm fuzz` sets how many.
 */
export async function fuzzReader(sample: string | Uint8Array, read: (bytes: Buffer) => unknown): Promise<void> {
  await read(Buffer.from(sample));
  const property = fc.asyncProperty(fc.noBias(damaged(sample)), async (content) => {
    try {
      await read(Buffer.from(content));
    } catch (error) {
      if (!(error instanceof Error && error.name === "DiagError")) throw error;
    }
  });
  await fc.assert(property, { numRuns: Number(process.env.DIAG_FUZZ_RUNS ?? 100) });
}

function damaged(sample: string | Uint8Array): fc.Arbitrary<string | Uint8Array> {
  if (typeof sample !== "string") return mutatedBytes(sample);
  return fc.oneof(
    { arbitrary: mutatedTokens(sample), weight: 3 },
    { arbitrary: mutatedLines(sample), weight: sample.includes("\n") ? 1 : 0 },
    { arbitrary: mutatedBytes(Buffer.from(sample)), weight: 1 },
  );
}

/** `text` with lines lost, repeated or moved, as when writers share a file. */
function mutatedLines(text: string): fc.Arbitrary<string> {
  const lines = text.split("\n");
  const edit = fc.tuple(fc.nat(lines.length - 1), fc.nat(2), fc.subarray(lines, { maxLength: 1 }));
  return fc.array(edit, { minLength: 1, maxLength: 4 }).map((edits) => {
    const changed = [...lines];
    for (const [place, lost, added] of edits) changed.splice(place, lost, ...added);
    return changed.join("\n");
  });
}
