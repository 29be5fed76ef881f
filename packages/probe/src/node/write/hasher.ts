import { createHash } from "node:crypto";
import type { Hasher } from "../../analyse/pixels/appearance.ts";

const PIECE_BYTES = 2 ** 22;

export const nodeHasher: Hasher = async (parts, pace) => {
  const hash = createHash("sha1");
  for (const part of parts) {
    for (let start = 0; start < part.length; start += PIECE_BYTES) {
      hash.update(part.subarray(start, start + PIECE_BYTES));
      await pace();
    }
  }
  return hash.digest("hex");
};
