import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDiagError } from "@diag/calls";
import { memorySource } from "@diag/io";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { elementCount, listTensors, loadTensor, openTensorFile, toNumbers } from "../src/index.ts";

const dir = join(import.meta.dirname, "fixtures");
const samples = readdirSync(dir).filter((name) => /\.(pt|np[yz]|safetensors|gguf)$/.test(name));
const numRuns = Number(process.env.DIAG_FUZZ_RUNS ?? 300);

test.each(samples)("a mutated %s is read or refused with a DiagError", (name) => {
  const original = readFileSync(join(dir, name));
  const place = fc.noBias(fc.nat(original.length - 1));
  const edits = fc.array(fc.tuple(place, fc.nat(255)), { minLength: 1, maxLength: 4 });
  const property = fc.property(edits, fc.option(place, { freq: 2 }), (changes, cut) => {
    const bytes = Uint8Array.from(original.subarray(0, cut !== null && cut % 4 === 0 ? cut : undefined));
    for (const [at, byte] of changes) bytes[at] = byte;
    try {
      for (const { tensor } of listTensors(openTensorFile(memorySource(name, bytes)).value)) {
        if (elementCount(tensor.shape) < 1e5) toNumbers(loadTensor(tensor));
      }
    } catch (error) {
      expect(isDiagError(error), String(error)).toBe(true);
    }
  });
  return fc.assert(property, { numRuns });
});
