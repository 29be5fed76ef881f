import { readFileSync } from "node:fs";
import { isDiagError } from "@diag/calls";
import * as fc from "fast-check";
import { test } from "vitest";
import { readPickle } from "../src/index.ts";

const samples = [2, 5].map((protocol) => readFileSync(new URL(`fixtures/protocol-${protocol}.pkl`, import.meta.url)));
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 6 });

test("a damaged pickle gives a value or a DiagError", () =>
  fc.assert(
    fc.property(fc.constantFrom(...samples), fc.noBias(edits), (sample, changes) => {
      const bytes = Buffer.from(sample);
      for (const [position, byte] of changes) bytes[position % bytes.length] = byte;
      try {
        for (let offset = 0; offset < bytes.length; ) offset = readPickle(bytes, "x.pkl", offset).end;
        return true;
      } catch (error) {
        return isDiagError(error);
      }
    }),
    { numRuns: Number(process.env.DIAG_FUZZ_RUNS ?? 300) },
  ));
