import { readFileSync } from "node:fs";
import { join } from "node:path";
import { NODE_RUNTIME } from "@diag/io/node";
import { scratchDir } from "@diag/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { JsonScanner, parseLossless } from "../../src/formats/json/scanner.ts";
import { toPlain } from "../../src/model/json-value.ts";
import { Spool } from "../../src/model/storage/spool.ts";
import { Table } from "../../src/model/table.ts";
import { JsonOutput, Rows } from "../../src/node/write/json-output.ts";

const integer = fc.oneof(fc.nat(9), fc.nat(), fc.maxSafeInteger());
const rows = fc.array(fc.tuple(integer, integer, integer), { maxLength: 400, size: "max" });

test("the scanner agrees with JSON.parse", () =>
  fc.assert(
    fc.property(fc.json({ stringUnit: "binary" }), (text) => {
      const withoutBigints = (_, value) => (typeof value === "bigint" ? Number(value) : value);
      expect(JSON.stringify(toPlain(parseLossless(Buffer.from(text), "text")), withoutBigints)).toBe(
        JSON.stringify(JSON.parse(text)),
      );
    }),
  ));

test("rows are written as JSON.stringify writes them, and read back in any batches", () => {
  const path = join(scratchDir(), "rows.json");
  return fc.assert(
    fc.property(rows, fc.boolean(), fc.integer({ min: 1, max: 500 }), (values, isIndented, batchRows) => {
      const table = new Table(3);
      for (const row of values) table.push(row);
      new JsonOutput(isIndented ? "indented" : "compact").writeFile(path, new Rows([table]));
      expect(readFileSync(path, "utf8")).toBe(JSON.stringify(values, null, isIndented ? 2 : 0));

      const read = [];
      const take = (batch) => read.push(...Array.from({ length: batch.length }, (_, row) => batch.row(row)));
      take(new JsonScanner(readFileSync(path), path).rows(new Table(3), { batch: { rows: batchRows, take } }));
      expect(read).toEqual(values);
    }),
  );
});

test("a row may lack its last values, down to the least width", () => {
  const read = (text) => {
    const table = new JsonScanner(Buffer.from(text), "rows.json").rows(new Table(4), { minWidth: 2 });
    return Array.from({ length: table.length }, (_, row) => table.row(row).join(""));
  };
  expect(read("[[1,2,3,4],[5,6],[7,8,9 ],[1,2,3,4,5],[6,7]]")).toEqual(["1234", "5600", "7890", "1234", "6700"]);
  expect(() => read("[[1,2],[3],[4,5]]")).toThrow(/has 1 values, and needs 2/);
});

test("deep nesting is refused", () => {
  expect(() => parseLossless(Buffer.from("[".repeat(1e6)), "deep.json")).toThrow(/deep.json: nested over 200/);
});

test("a spool gives back what it took, from memory and from its spill", () =>
  fc.assert(
    fc.property(fc.array(fc.array(fc.uint8Array({ maxLength: 30 }), { minLength: 1, maxLength: 3 })), (entries) => {
      const spool = new Spool(NODE_RUNTIME, 40);
      const offsets = entries.map((arrays) => spool.append(...arrays));
      const read = entries.map((arrays) => arrays.map(({ length }) => new Uint8Array(length)));
      for (const [index, offset] of offsets.entries()) spool.read(offset, ...read[index]);
      spool.clear();
      expect(read).toEqual(entries);
    }),
  ));
