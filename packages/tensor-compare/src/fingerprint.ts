// Of each file, the middle and the end. A zip ends with its entries' checksums.

import { isDiagError } from "@diag/calls";
import { concatBytes, readRange, type Source } from "@diag/io";
import type { MatchedRuns } from "./analyse/align/matched-runs.ts";
import type { Config } from "./model/options/compare-options.ts";

const SAMPLE_BYTES = 2048;
// Samples are digested this many at a time, so that memory stays flat.
const BATCH_FILES = 256;

/** Tells the parts of one comparison from those of another: by the options, the folders, and a sample of each file. */
export async function fingerprintOf(
  { settings, runs }: MatchedRuns,
  config: Config,
  absolutePath = (path: string): string => path,
): Promise<string> {
  const both = [runs.baseline, runs.target];
  const names = both.map(({ path, layout, entries }) => [
    layout === "memory" ? "" : absolutePath(path),
    entries.map(({ label }) => label),
  ]);
  const sources = [...new Set(both.flatMap(({ entries }) => entries.flatMap(({ source }) => source ?? [])))];
  let digest = await sha256([textBytes(JSON.stringify([config, settings.fileOverrides, names]))]);
  for (let start = 0; start < sources.length; start += BATCH_FILES) {
    digest = await sha256([digest, ...sources.slice(start, start + BATCH_FILES).flatMap(sampleFile)]);
  }
  return Array.from(digest.subarray(0, 16), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function sampleFile(source: Source): Uint8Array[] {
  try {
    const bytes = source.openStored();
    const from = (start: number) => readRange(bytes, start, Math.min(SAMPLE_BYTES, bytes.size - start), "a sample");
    try {
      return [
        textBytes(String(bytes.size)),
        from(Math.floor(bytes.size / 2)),
        from(Math.max(0, bytes.size - SAMPLE_BYTES)),
      ];
    } finally {
      bytes.close();
    }
  } catch (error) {
    if (!isDiagError(error)) throw error;
    // The part that holds this file reports it.
    return [textBytes(error.code)];
  }
}

async function sha256(pieces: readonly Uint8Array[]): Promise<Uint8Array> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", concatBytes(pieces)));
}

function textBytes(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}
