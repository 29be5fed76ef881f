import * as fc from "fast-check";
import { expect, test } from "vitest";
import { HiddenLatency } from "../../src/analyse/latency/hidden-latency.ts";
import { Pipe } from "../../src/analyse/latency/pipes.ts";
import { formatColumns, formatRows, parsePlainRows } from "../../src/formats/json/rows-kernel.ts";
import { RdnaKernel } from "../../src/formats/raw/rdna-kernel.ts";
import { createTable } from "../../src/model/records.ts";
import { Table } from "../../src/model/table.ts";
import { Category, State, UNMATCHED, Wave } from "../../src/model/wave.ts";
import { pack } from "../raw-tokens.ts";
import { BusyPipes } from "./busy-pipes.ts";
import * as plainJson from "./json-rows.ts";
import { RdnaTokens } from "./rdna-tokens.ts";

const rowsIn = (table) => Array.from({ length: table.length }, (_, row) => table.row(row));
const listOf = (item, maxLength) => fc.array(item, { maxLength, size: "max" });

test("the JSON kernel writes rows as its twin does", () => {
  const cell = fc.oneof(
    fc.nat(11),
    fc.nat(1e8),
    fc.integer(),
    fc.maxSafeInteger(),
    fc.constantFrom(1e4, 1e8 - 1, 1e8, 1e15),
  );
  const columns = fc.array(fc.nat(2), { minLength: 1, maxLength: 3 });
  const gaps = fc.record({ row: fc.nat(16), cell: fc.nat(16) });
  return fc.assert(
    fc.property(listOf(fc.tuple(cell, cell, cell), 30), columns, gaps, (rows, chosen, lengths) => {
      const table = new Table(3);
      for (const row of rows) table.push(row);
      const pieces = Array.from(formatRows(table, chosen, lengths), (piece) => Buffer.from(piece).toString());
      expect(pieces.join("")).toBe(plainJson.formatRows(rows, chosen, lengths));
    }),
  );
});

test("the JSON kernel writes long columns of any type as its twin does", () => {
  const rows = Array.from({ length: 12_000 }, (_, at) => [at * 9999, at % 256, at - 5]);
  const columns = [Float64Array, Uint8Array, Int32Array].map((Column, at) => Column.from(rows, (row) => row[at]));
  const gaps = { row: 3, cell: 5 };
  const pieces = Array.from(formatColumns(columns, 11_999, gaps), (piece) => Buffer.from(piece).toString());
  expect(pieces.join("")).toBe(plainJson.formatRows(rows.slice(0, -1), [0, 1, 2], gaps));
});

test("the JSON kernel takes the rows that its twin does, and stops at the same byte", () => {
  const mostly = (usual, ...rare) =>
    fc.oneof({ arbitrary: usual, weight: 25 }, { arbitrary: fc.constantFrom(...rare), weight: 1 });
  const space = mostly(fc.constantFrom("", "", " ", "\r\n\t"), "\v", "\0");
  const number = mostly(fc.nat(), "9".repeat(15), "9".repeat(16), "-1", "1.5", "1 ", "", ":", "/");
  const cells = fc.array(
    fc.tuple(space, number).map((parts) => parts.join("")),
    { minLength: 2, maxLength: 4 },
  );
  const row = fc
    .tuple(space, cells, space, mostly(fc.constant("],"), "]]", "] ,"))
    .map(([a, b, c, d]) => `${a}[${b}${c}${d}`);
  return fc.assert(
    fc.property(
      listOf(row, 8),
      fc.constantFrom(3, 4, 4),
      fc.constantFrom(1, 2, 3),
      fc.nat(12),
      (rows, width, least, most) => {
        const [text, table] = [rows.join(""), new Table(width)];
        const position = parsePlainRows(Buffer.from(text), 0, table, least, most);
        expect({ rows: rowsIn(table), position }).toEqual(plainJson.parsePlainRows(text, width, least, most));
      },
    ),
    { numRuns: 500 },
  );
});

test("the pipes kernel hides the cycles that its twin does", () => {
  const kinds = [
    { pipe: "matrix", category: Category.valu, row: 0 },
    ...Object.entries({
      valu: "valu",
      vmem: "memory",
      lds: "memory",
      flat: "memory",
      salu: "scalar",
      smem: "scalar",
      immediate: "none",
    }).map(([name, pipe]) => ({ pipe, category: Category[name], row: UNMATCHED })),
  ];
  // Some times cross the kernel's pages, and some gaps pass over empty ones.
  const begin = fc.oneof(fc.nat(150), fc.integer({ min: 16_200, max: 16_400 }));
  const idle = fc.oneof(
    { arbitrary: fc.integer({ min: -3, max: 9 }), weight: 20 },
    { arbitrary: fc.constant(50_000), weight: 1 },
  );
  const step = fc.record({ kind: fc.constantFrom(...kinds), idle, stall: fc.nat(90), cycles: fc.nat(70) });
  const waves = fc.array(fc.record({ begin, steps: fc.array(step, { minLength: 1 }) }), { minLength: 1, maxLength: 4 });
  const kernel = new HiddenLatency({ rows: [{ isa: "v_mfma_f32_4x4x1f32" }] });
  return fc.assert(
    fc.property(waves, fc.tuple(begin, fc.nat(99)), (drawn, [start, cycles]) => {
      const [twin, neighbour] = [new BusyPipes(), createTable("other_simd")];
      kernel.clear();
      neighbour.push([start, cycles]);
      kernel.addOtherSimd(neighbour);
      twin.occupy("memory", start, cycles);
      const added = drawn.map(({ begin: first, steps }) => {
        const wave = new Wave();
        wave.header.begin = first;
        let end = first;
        const instructions = steps.map(({ kind, idle: gap, stall, cycles: length }) => {
          const instruction = { pipe: kind.pipe, previousEnd: end, time: end + gap, stall, duration: stall + length };
          wave.addInstruction(instruction.time, kind.category, stall, instruction.duration, kind.row);
          twin.add(instruction);
          end = instruction.time + instruction.duration;
          return instruction;
        });
        kernel.addWave(wave);
        return { wave, instructions };
      });
      for (const { wave, instructions } of added) {
        const hidden = [...kernel.measure(wave, 0).subarray(0, 3 * wave.length)];
        expect(hidden).toEqual(instructions.flatMap((one) => twin.measure(one, one.previousEnd)));
      }
      for (const [name, busy] of Object.entries(twin.busy)) expect(kernel.busyCycles(Pipe[name])).toBe(busy.size);
    }),
  );
});

test.for([11, 12])("the gfx%d token kernel stages what its twin does, and stops at the same tokens", (gfxip) => {
  const header = { gfxip, targetCu: 133, targetSimd: 0, doubleCycles: 2, derate: 4 };
  const OPEN = [0, 1, 15, 17];
  const [slot, delta] = [fc.constantFrom(...OPEN, 2), fc.constantFrom(0, 0, 1, 7)];
  const token = fc.oneof(
    fc
      .tuple(delta, slot, fc.nat(255))
      .map(([cycles, at, op]) => [
        20,
        gfxip === 12 ? { 0: 2, 3: cycles, 7: at, 12: op } : { 0: 2, 4: cycles, 8: at, 13: op >> 1 },
      ]),
    fc.tuple(delta, slot).map(([cycles, at]) => [12, { 0: 0b011, 3: cycles, 7: at }]),
    fc.tuple(delta, slot).map(([cycles, at]) => [12, { 0: 0b1101, 4: cycles, 7: at }]),
    fc
      .tuple(fc.constantFrom(0b00100, 0b10100), delta, fc.nat(0xffff))
      .map(([pattern, cycles, mask]) => [24, { 0: pattern, 5: cycles, 8: mask }]),
    fc
      .tuple(fc.nat(7), fc.nat(2 ** 36 - 1))
      .map(([flags, value]) => [gfxip === 12 ? 64 : 48, { 0: 1, 7: flags, 12: value }]),
    fc.nat(255).map((byte) => [8, { 0: byte }]),
  );
  const crowdedCycle = [...Array(70).fill([12, { 0: 0b011 }]), [24, { 0: 0b10100, 8: 1 }]];
  const property = fc.property(listOf(token, 80), (tokens) => {
    const [bytes, kernel, twin] = [pack(tokens), new RdnaKernel(header), new RdnaTokens(header)];
    kernel.loadWindow(Buffer.concat([bytes, Buffer.alloc(16)]));
    for (const at of OPEN) {
      kernel.openSlot(at, 0);
      twin.open(at);
    }
    const end = 2 * bytes.length;
    for (let unit = 0; unit < end; unit++) {
      const stop = twin.run(bytes, unit);
      expect([kernel.wasm.run(unit, end, end), kernel.wasm.clock.value]).toEqual([stop, twin.clock]);
      unit = stop;
    }
    kernel.wasm.releaseHeld();
    twin.releaseHeld();
    for (const [at, expected] of twin.waves) {
      const wave = new Wave();
      kernel.closeSlot(at, twin.clock);
      kernel.collect(at, wave);
      twin.enter(expected, State.empty, twin.clock);
      const rowsOf = (length, ...columns) => Array.from({ length }, (_, row) => columns.map((column) => column[row]));
      expect(rowsOf(wave.length, wave.time, wave.category, wave.stall, wave.duration)).toEqual(expected.instructions);
      expect(rowsOf(wave.stateCount, wave.state, wave.stateCycles)).toEqual(expected.timeline);
    }
    expect([rowsIn(kernel.collectOtherSimd()), rowsIn(kernel.collectRealtime())]).toEqual([
      twin.otherSimd,
      twin.realtime,
    ]);
    kernel.release();
  });
  return fc.assert(property, { examples: [[[[8, { 0: 0b1000 }], ...crowdedCycle]]] });
});
