import * as fc from "fast-check";

/** `sample` with a few bytes overwritten or dropped, and sometimes cut short. */
export function mutated(sample: Uint8Array): fc.Arbitrary<Buffer> {
  const byte = fc.option(fc.oneof(fc.nat(255), fc.integer({ min: 0x30, max: 0x39 })));
  const edits = fc.array(fc.tuple(fc.nat(sample.length - 1), byte), { minLength: 1, maxLength: 4 });
  return fc
    .noBias(fc.tuple(edits, fc.oneof(fc.constant(sample.length), fc.constant(sample.length), fc.nat(sample.length))))
    .map(([changes, length]) => {
      const bytes = [...sample];
      for (const [position, value] of changes) bytes.splice(position, 1, ...(value === null ? [] : [value]));
      return Buffer.from(bytes.slice(0, length));
    });
}

export function fuzz(inputs: fc.Arbitrary<Buffer>, check: (bytes: Buffer) => Promise<void>): Promise<void> {
  return fc.assert(fc.asyncProperty(inputs, check), { numRuns: Number(process.env.DIAG_FUZZ_RUNS ?? 300) });
}
