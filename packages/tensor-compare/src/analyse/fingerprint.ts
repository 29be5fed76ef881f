import { createHash } from "node:crypto";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { resolve } from "node:path";
import { systemCode } from "@diag/calls";
import type { Config } from "../options/compare-options.ts";
import type { MatchedRuns } from "./matched-runs.ts";

const SAMPLE_BYTES = 2048;

/** Tells the parts of one comparison from those of another: by the options, the folders, and a sample of each file. */
export function fingerprintOf({ settings, runs }: MatchedRuns, config: Config): string {
  const hash = createHash("sha256").update(JSON.stringify([config, settings.fileOverrides]));
  for (const { path, layout, entries } of [runs.baseline, runs.target]) {
    if (layout !== "memory") hash.update(resolve(path));
    for (const { label } of entries) hash.update(`${label}\0`);
    for (const file of new Set(entries.flatMap((entry) => entry.path ?? []))) hash.update(sampleFile(file));
  }
  return hash.digest("hex").slice(0, 32);
}

/** The size, the middle and the end. A zip ends with its entries' checksums. */
function sampleFile(path: string): Buffer | string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    const { size } = fstatSync(descriptor);
    const sample = Buffer.alloc(8 + 2 * SAMPLE_BYTES);
    sample.writeDoubleLE(size);
    readSync(descriptor, sample, 8, SAMPLE_BYTES, Math.floor(size / 2));
    readSync(descriptor, sample, 8 + SAMPLE_BYTES, SAMPLE_BYTES, Math.max(0, size - SAMPLE_BYTES));
    return sample;
  } catch (error) {
    // The part that holds this file reports it.
    return systemCode(error) ?? "";
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
