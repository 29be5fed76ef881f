import { type CodeIndex, NO_PC, type Pc, PcMap } from "../../model/code-index.ts";
import { compareInt64, type Int64 } from "../../model/int64.ts";
import { COLUMNS } from "../../model/records.ts";
import type { EngineTables } from "../../model/storage/engine-tables.ts";
import type { Table } from "../../model/table.ts";
import { Rows, type Writable } from "./json-output.ts";

const FIELDS = "time cu simd wave_id start kernel_id me_id pipe_id is_ext workgroup_id cluster_id".split(" ");
const EventType = { codeObjectLoad: 7, codeObjectUnload: 8, clusterBarrier: 14 } as const;

type TimedEvent = { readonly time: Int64 } & Record<string, Writable | undefined>;

/** Numbers kernels in order of first use, after 0 for "unknown". */
class KernelIds {
  readonly entries: Pc[] = [];
  readonly #ids = new PcMap<number>();

  constructor() {
    this.idOf(NO_PC);
  }

  idOf(pc: Pc): number {
    const known = this.#ids.get(pc.codeObjectId, pc.address);
    if (known !== undefined) return known;
    this.#ids.set(pc, this.entries.length);
    return this.entries.push(pc) - 1;
  }
}

/** The content of `occupancy.json`. The rows stay in their spool until they are written. */
export function occupancyDocument(tables: EngineTables, code: CodeIndex, version: string): Writable {
  const { engines } = tables;
  const kernels = new KernelIds();
  const { codeObjectId, address } = COLUMNS.occupancy;
  // The names come before the rows in the file, so the rows are read twice.
  for (const se of engines) tables.get(se, "occupancy").forEachRow((table, row) => kernels.idOf(entryOf(table, row)));

  const eventsOf = (se: number): TimedEvent[] => {
    const events: TimedEvent[] = [];
    tables.get(se, "dispatch").forEachRow((table, row) => events.push(dispatchEvent(table, row, kernels, code)));
    tables.get(se, "event").forEachRow((table, row) => events.push(plainEvent(table, row)));
    return events.sort((a, b) => compareInt64(a.time, b.time));
  };
  function* withKernelIds(se: number): Generator<Table> {
    for (const table of tables.get(se, "occupancy")) {
      for (let row = 0; row < table.length; row++) table.set(row, codeObjectId, kernels.idOf(entryOf(table, row)));
      yield table;
    }
  }
  const columns = Object.values(COLUMNS.occupancy).filter((column) => column !== address);
  const events = new Map(engines.map((se) => [se, eventsOf(se)]));
  return new Map<string | number, Writable>([
    ["occupancy_fields", FIELDS],
    ["events", events],
    ["dispatches", new Map(kernels.entries.map((pc, id) => [id, code.kernelName(pc)]))],
    ["version", version],
    ...engines.map((se) => [se, new Rows(withKernelIds(se), columns)] as const),
  ]);
}

function entryOf(table: Table, row: number, column: Record<keyof Pc, number> = COLUMNS.occupancy): Pc {
  return { codeObjectId: table.exact(row, column.codeObjectId), address: table.exact(row, column.address) };
}

function dispatchEvent(table: Table, row: number, kernels: KernelIds, code: CodeIndex): TimedEvent {
  const value = (name: keyof typeof COLUMNS.dispatch): Int64 => table.exact(row, COLUMNS.dispatch[name]);
  const entry = entryOf(table, row, COLUMNS.dispatch);
  return {
    kind: "dispatch",
    time: value("time"),
    me_id: value("me"),
    pipe_id: value("pipe"),
    kernel_id: kernels.idOf(entry),
    kernel_name: code.kernelName(entry),
    entry_point: { address: entry.address, code_object_id: entry.codeObjectId },
    user_sgprs: value("userSgprs"),
    vgprs: value("vgprs"),
    sgprs: value("sgprs"),
    lds_size: value("ldsSize"),
    thread_dim_x: value("threadsX"),
    thread_dim_y: value("threadsY"),
    thread_dim_z: value("threadsZ"),
    dispatch_pkt_addr: value("packetAddress"),
    byte_offset: value("byteOffset"),
    flags: value("flags"),
  };
}

function plainEvent(table: Table, row: number): TimedEvent {
  const value = (name: keyof typeof COLUMNS.event): Int64 => table.exact(row, COLUMNS.event[name]);
  const [type, payload] = [value("type"), value("payload")];
  const signedHalf = (shift: bigint): bigint => BigInt.asIntN(32, BigInt(payload) >> shift);
  return {
    kind: "event",
    time: value("time"),
    type,
    me_id: value("me"),
    pipe_id: value("pipe"),
    flags: value("flags"),
    payload,
    byte_offset: value("byteOffset"),
    ...((type === EventType.codeObjectLoad || type === EventType.codeObjectUnload) && { code_object_id: payload }),
    ...(type === EventType.clusterBarrier && { cluster_id: signedHalf(0n), barrier_id: signedHalf(32n) }),
  };
}
