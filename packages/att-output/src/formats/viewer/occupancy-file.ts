// occupancy.json has a key for each shader engine with rows of [time, cu, simd, slot, start, kernel id], to which
// the Python writer adds five columns and `events`. `dispatches` names the kernel ids. In spring 2025, rocprofv3 packed a
// row into one integer: kernel id in bits 0-11, SIMD 12-13, slot 14-17, start 18, CU 19-22, and time / 8 from 23.
import { validate } from "@diag/calls";
import * as z from "zod";
import { type CodeIndex, formatPc, NO_PC, type Pc } from "../../model/code-index.ts";
import { type Int64, toInt64 } from "../../model/int64.ts";
import { toPlain } from "../../model/json-value.ts";
import { BATCH_ROWS, COLUMNS, createTable, type Sink } from "../../model/records.ts";
import { Table } from "../../model/table.ts";
import { int64Schema } from "../code/code-document.ts";
import { JsonScanner } from "../json/scanner.ts";

const KERNEL_ID_COLUMN = 5;
const value = int64Schema.default(0);
const timed = { time: int64Schema, me_id: value, pipe_id: value, flags: value, byte_offset: value };

const eventSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("event"), ...timed, type: value, payload: value }),
  z.object({
    kind: z.literal("dispatch"),
    ...timed,
    kernel_id: value,
    entry_point: z.object({ address: value, code_object_id: value }).optional(),
    user_sgprs: value,
    vgprs: value,
    sgprs: value,
    lds_size: value,
    thread_dim_x: value,
    thread_dim_y: value,
    thread_dim_z: value,
    dispatch_pkt_addr: value,
  }),
]);

const tablesSchema = z.object({
  dispatches: z.record(z.string(), z.string()).nullish(),
  events: z.record(z.string(), z.array(eventSchema).nullable()).nullish(),
});

export class OccupancyFile {
  readonly #scanner: JsonScanner;
  readonly #rowsAt = new Map<number, number>();
  readonly #events: NonNullable<z.infer<typeof tablesSchema>["events"]>;
  readonly #entryByKernelId = new Map<number, Pc>([[0, NO_PC]]);

  constructor(bytes: Uint8Array, path: string, code: CodeIndex) {
    const scanner = new JsonScanner(bytes, path);
    const fields = new Map<string, unknown>();
    scanner.object((key) => {
      if (key === "dispatches" || key === "events") return fields.set(key, toPlain(scanner.value()));
      if (/^\d{1,9}$/.test(key)) this.#rowsAt.set(Number(key), scanner.position);
      return scanner.skip();
    });
    scanner.expectEnd();
    const { dispatches, events } = validate(tablesSchema, Object.fromEntries(fields), path);
    this.#scanner = scanner;
    this.#events = events ?? {};
    this.#locateKernels(dispatches ?? {}, code);
  }

  get engines(): number[] {
    return [...this.#rowsAt.keys()];
  }

  read(se: number, sink: Sink): void {
    const position = this.#rowsAt.get(se);
    if (position !== undefined) {
      const widened = createTable("occupancy");
      const take = (rows: Table): void => sink({ kind: "rows", of: "occupancy", table: this.#widen(rows, widened) });
      this.#scanner.position = position;
      take(
        this.#scanner.rows(new Table(widened.width - 1), {
          minWidth: 6,
          unpack: unpackRow,
          batch: { rows: BATCH_ROWS, take },
        }),
      );
    }
    this.#readEvents(se, sink);
  }

  /** Puts the two columns of a pc in place of the kernel id. */
  #widen(rows: Table, widened: Table): Table {
    widened.reset(rows.length);
    for (let row = 0; row < rows.length; row++) {
      for (let column = 0; column < rows.width; column++) {
        widened.set(row, column > KERNEL_ID_COLUMN ? column + 1 : column, rows.exact(row, column));
      }
      const { codeObjectId, address } = this.#entryOf(rows.get(row, KERNEL_ID_COLUMN));
      widened.set(row, COLUMNS.occupancy.codeObjectId, codeObjectId);
      widened.set(row, COLUMNS.occupancy.address, address);
    }
    return widened;
  }

  #readEvents(se: number, sink: Sink): void {
    const events = createTable("event");
    const dispatches = createTable("dispatch");
    for (const item of this.#events[se] ?? []) {
      const { time, me_id, pipe_id, flags, byte_offset } = item;
      if (item.kind === "event") events.push([time, item.type, me_id, pipe_id, flags, item.payload, byte_offset]);
      else {
        const { codeObjectId, address } = this.#entryOf(Number(item.kernel_id));
        const resources = [item.user_sgprs, flags, item.vgprs, item.sgprs, item.lds_size];
        const threads = [item.thread_dim_x, item.thread_dim_y, item.thread_dim_z];
        const place = [item.dispatch_pkt_addr, byte_offset, codeObjectId, address];
        dispatches.push([time, me_id, pipe_id, ...resources, ...threads, ...place]);
      }
    }
    sink({ kind: "rows", of: "event", table: events });
    sink({ kind: "rows", of: "dispatch", table: dispatches });
  }

  /** The file keeps only the names of kernels, so their pcs are found again through the code. */
  #locateKernels(names: Record<string, string>, code: CodeIndex): void {
    const entryByName = new Map<string, Pc>();
    for (const { kind, isa, source, pc } of code.rows) {
      if (kind === "label") for (const name of [isa.replace(/^; /, ""), source ?? ""]) entryByName.set(name, pc);
    }
    for (const { name, pc } of code.document.kernels) entryByName.set(name, pc);
    for (const item of Object.values(this.#events).flat()) {
      if (item?.kind !== "dispatch" || !item.entry_point) continue;
      const { code_object_id, address } = item.entry_point;
      this.#entryByKernelId.set(Number(item.kernel_id), { codeObjectId: code_object_id, address });
    }
    for (const [key, name] of Object.entries(names)) {
      const id = Number(key);
      const pc = this.#entryByKernelId.get(id) ?? entryByName.get(name) ?? parsePc(name) ?? this.#entryOf(id);
      this.#entryByKernelId.set(id, pc);
      if (name !== formatPc(pc)) code.nameKernel({ pc, name });
    }
  }

  /** A kernel that the code lacks gets its id as an address, which keeps it apart from the others. */
  #entryOf(kernelId: number): Pc {
    return this.#entryByKernelId.get(kernelId) ?? { codeObjectId: 0, address: kernelId };
  }
}

function unpackRow(packed: Int64): Int64[] {
  const low = Number(BigInt.asUintN(23, BigInt(packed)));
  const time = toInt64(8n * (BigInt(packed) >> 23n));
  return [time, low >> 19, (low >> 12) & 3, (low >> 14) & 0xf, (low >> 18) & 1, low & 0xfff];
}

function parsePc(name: string): Pc | undefined {
  const [, id, address] = /^(\d{1,20}) \/ (0x[0-9a-f]{1,16})$/.exec(name) ?? [];
  return id && address ? { codeObjectId: toInt64(BigInt(id)), address: toInt64(BigInt(address)) } : undefined;
}
