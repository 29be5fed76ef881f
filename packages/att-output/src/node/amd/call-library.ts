// Runs in the child process only: a fault in the library ends whichever process called it.

import { readFileSync } from "node:fs";
import { messageOf } from "@diag/calls";
import koffi, { type LibraryHandle } from "koffi";
import { PcMap } from "../../model/code-index.ts";
import { type Int64, toInt64 } from "../../model/int64.ts";
import { JsonOutput } from "../write/json-output.ts";
import { type Memory, toRecords } from "./abi-records.ts";
import type { AmdJob, AmdLine, AmdOutcome } from "./job.ts";

const PREFIX = "rocprof_trace_decoder_";
const Status = { ok: 0, error: 1, outOfResources: 2, invalidArgument: 3 } as const;
const STATUS_TEXTS = ["", "error", "out of resources", "invalid argument", "invalid shader data", "not implemented"];

const memory: Memory = (address, bytes) => new DataView(koffi.view(BigInt(address), bytes));

/** Decodes one trace with `parse_data`, the one call that all versions have, and writes a record stream to `output`. */
export function callLibrary(job: AmdJob, output: number): AmdOutcome {
  const dataCallback = koffi.proto("uint64 DataCallback(uint64 buffer, uint64 size, void *user)");
  const traceCallback = koffi.proto("int TraceCallback(int type, uint64 records, uint64 count, void *user)");
  koffi.struct("Pc", { address: "uint64", codeObjectId: "uint64" });
  const isaCallback = koffi.proto("int IsaCallback(uint64 text, uint64 bytes, uint64 textSize, Pc pc, void *user)");

  let library: LibraryHandle;
  let parseData: (...args: unknown[]) => number;
  try {
    library = koffi.load(job.library);
    const callbacks = [dataCallback, traceCallback, isaCallback].map((type) => koffi.pointer(type));
    parseData = library.func(`${PREFIX}parse_data`, "int", [...callbacks, "void *"]);
  } catch (error) {
    return { kind: "unloadable", reason: messageOf(error) };
  }
  const isModern = hasFunction(library, `${PREFIX}create_handle`);
  const json = new JsonOutput("compact");
  const onRecords = (type: number, records: Int64, count: Int64): number => {
    for (const record of toRecords(type, records, Number(count), memory, isModern)) json.writeTo(output, record, "\n");
    return Status.ok;
  };
  const status = parseData(dataSupplier(readFileSync(job.file)), onRecords, isaSupplier(job.lines), null);
  if (status === Status.ok) return { kind: "decoded" };
  return { kind: "refused", reason: `${STATUS_TEXTS[status] ?? "error"} (status ${status})` };
}

/** Hands over the whole trace at the first call, and nothing at the next. */
function dataSupplier(trace: Buffer): (buffer: Int64, size: Int64) => number {
  // The library keeps the pointer, so the bytes must lie where the garbage collector cannot move them.
  const address = koffi.address(koffi.alloc("uint8", trace.length + 1));
  new Uint8Array(memory(address, trace.length + 1).buffer).set(trace);
  let remaining = trace.length;
  return (buffer, size) => {
    const supplied = remaining;
    remaining = 0;
    memory(buffer, 8).setBigUint64(0, address, true);
    memory(size, 8).setBigUint64(0, BigInt(supplied), true);
    return supplied;
  };
}

type AbiPc = { address: Int64; codeObjectId: Int64 };

function isaSupplier(lines: readonly AmdLine[]): (text: Int64, bytes: Int64, textSize: Int64, pc: AbiPc) => number {
  const byPc = new PcMap<AmdLine>();
  for (const line of lines) byPc.set(line.pc, line);
  return (text, bytes, textSize, pc) => {
    const line = byPc.get(toInt64(BigInt(pc.codeObjectId)), toInt64(BigInt(pc.address)));
    if (!line) return Status.invalidArgument;
    const encoded = Buffer.from(line.isa);
    const size = memory(textSize, 8);
    const capacity = size.getBigUint64(0, true);
    size.setBigUint64(0, BigInt(encoded.length), true);
    // The library then asks again, with more room.
    if (capacity < encoded.length) return Status.outOfResources;
    if (encoded.length > 0) new Uint8Array(memory(text, encoded.length).buffer).set(encoded);
    memory(bytes, 8).setBigUint64(0, BigInt(line.bytes), true);
    return Status.ok;
  };
}

function hasFunction(library: LibraryHandle, name: string): boolean {
  try {
    library.func(name, "int", ["void *"]);
    return true;
  } catch {
    return false;
  }
}
