// PyTorch writes a dump as one plain-data pickle: `version`, `pg_config`, `pg_status`, then `entries`, so a cut
// file still gives its groups, their progress and the oldest entries. Every string and stack frame is written once
// and then fetched from the memo, which makes the opcodes of a repeated call equal but for its numbers.
// Source: https://github.com/pytorch/pytorch/blob/main/torch/csrc/distributed/c10d/FlightRecorder.hpp
import { DiagError, isDiagError } from "@diag/calls";
import { PickleMachine, PickleScanner, type PyDict, PyFloat, PyTuple, type PyValue, Token } from "@diag/pickle";
import type { Dump } from "../../model/dump.ts";
import type { DumpBuilder, EntryNumbers } from "./dump-builder.ts";
import { notADump } from "./dump-fields.ts";
import type { DumpFormat } from "./dump-format.ts";
import { type Bounds, EntryLayouts } from "./entry-layouts.ts";

const CODE_TOKENS: ReadonlySet<Token> = new Set([
  Token.Global,
  Token.StackGlobal,
  Token.Reduce,
  Token.NewObject,
  Token.NewObjectWithKeywords,
  Token.Build,
  Token.PersistentId,
]);
// What an entry consists of once all its strings and frames are in the memo.
const LAYOUT_TOKENS: ReadonlySet<Token> = new Set([
  Token.Get,
  Token.Int,
  Token.Long,
  Token.Float,
  Token.Mark,
  Token.Appends,
  Token.SetItems,
  Token.ShortTuple,
  Token.EmptyList,
  Token.None,
  Token.True,
  Token.False,
]);
// No field that we read lies deeper.
const MAX_FIELD_DEPTH = 4;
// Shared values let a small file unfold into a huge one. Real dumps stay below 3.
const MAX_VALUES_PER_BYTE = 16;

const PROTOCOL_OPCODE = 0x80;

export const PICKLE_DUMP: DumpFormat = {
  name: "a pickled flight-recorder dump",
  recognise: ({ bytes, text }) => bytes[0] === PROTOCOL_OPCODE && /pg_config|record_id/.test(text),
  mayBe: ({ bytes }) => bytes[0] === PROTOCOL_OPCODE,
  read: (bytes, builder) => new PickleDumpReader(bytes, builder).read(),
};

class PickleDumpReader {
  private readonly scanner: PickleScanner;
  private readonly machine: PickleMachine;
  private readonly builder: DumpBuilder;
  private readonly layouts: EntryLayouts;
  /** Of the entry that the machine is decoding, if its layout can recur. */
  private newBounds: Bounds | undefined;
  private valuesLeft: number;
  private readonly subject: string;

  constructor(bytes: Uint8Array, builder: DumpBuilder) {
    this.subject = builder.subject;
    this.scanner = new PickleScanner(bytes, this.subject);
    this.machine = new PickleMachine(this.scanner);
    this.builder = builder;
    this.layouts = new EntryLayouts(this.scanner.bytes, builder, (offset, numbers) => this.readNumber(offset, numbers));
    this.valuesLeft = MAX_VALUES_PER_BYTE * bytes.length;
  }

  read(): Dump {
    try {
      this.runToStop();
    } catch (error) {
      if (!isDiagError(error) || error.code === "unsupported" || error.code === "too_large") throw error;
      return this.salvage(error);
    }
    const root = this.machine.stack.pop();
    if (!(root instanceof Map)) throw notADump(this.subject);
    const entries = root.get("entries");
    if (Array.isArray(entries) && entries.some((entry) => !(entry instanceof Map) || entry.size > 0)) {
      throw new DiagError("wrong_format", `${this.subject}: an entry has no profiling_name`);
    }
    // Without the key, entries were not asked for.
    return this.builder.finish(this.topLevel(root), Array.isArray(entries));
  }

  private runToStop(): void {
    const { scanner, machine } = this;
    for (let token = scanner.next(); token !== Token.Stop; token = scanner.next()) {
      if (CODE_TOKENS.has(token)) {
        throw new DiagError("unsupported", `${this.subject}: the pickle imports or calls code, which no dump does`);
      }
      if (token === Token.Put && machine.stack.recalled(scanner.value) !== undefined) this.layouts.forget();
      machine.step(token);
      const top = token === Token.SetItems ? machine.stack.top() : undefined;
      if (top instanceof Map && top.has("profiling_name")) {
        this.takeEntry(top);
        this.takeKnownEntries();
      }
    }
  }

  private takeEntry(entry: PyDict): void {
    const template = this.builder.addFields(this.toFields(entry, 0));
    entry.clear();
    if (this.newBounds?.at(-1) === this.scanner.offset) this.layouts.learn(this.newBounds, template);
  }

  private takeKnownEntries(): void {
    const { scanner, layouts } = this;
    for (;;) {
      scanner.checkpoint();
      let end = layouts.addExpected(scanner.offset);
      if (end < 0) {
        scanner.rewind();
        this.newBounds = this.scanBounds();
        if (!this.newBounds || !layouts.addScanned(this.newBounds)) break;
        end = this.newBounds.at(-1) ?? 0;
      }
      scanner.offset = end;
    }
    scanner.rewind();
  }

  /** Scans one dict, unless it holds something new to the memo. */
  private scanBounds(): Bounds | undefined {
    const { scanner } = this;
    const bounds = [scanner.offset];
    if (scanner.next() !== Token.EmptyDict || scanner.next() !== Token.Mark) return undefined;
    for (let depth = 1; depth > 0; ) {
      const start = scanner.offset;
      const token = scanner.next();
      if (!LAYOUT_TOKENS.has(token)) return undefined;
      if (token === Token.Mark) depth++;
      else if (token === Token.Appends || token === Token.SetItems) depth--;
      else if (depth === 1 && (token === Token.Int || token === Token.Long || token === Token.Float))
        bounds.push(start, scanner.offset);
    }
    return [...bounds, scanner.offset];
  }

  private readNumber(offset: number, numbers: EntryNumbers): number {
    const { scanner } = this;
    scanner.offset = offset;
    const token = scanner.next();
    const { view, start } = scanner;
    if (token === Token.Int || token === Token.Float) numbers.push(scanner.value, 0);
    else if (token !== Token.Long || scanner.end - start !== 8) return -1;
    else numbers.push(view.getInt32(start + 4, true) * 2 ** 32, view.getUint32(start, true));
    return scanner.offset;
  }

  /** What a pickle that broke off had finished: the root dict, then the keys and values not yet put into it. */
  private salvage(damage: DiagError): Dump {
    const [root, ...pairs] = this.machine.stack.below(1);
    if (!(root instanceof Map)) throw damage;
    const keys = pairs.filter((_, index) => index % 2 === 0);
    const entriesAt = keys.indexOf("entries");
    const complete = root.has("entries") || (entriesAt >= 0 && typeof keys[entriesAt + 1] === "string");
    for (const [index, key] of keys.entries()) {
      const value = pairs[2 * index + 1];
      const mayBeUnfilled = value instanceof Map && value.size === 0 && index > entriesAt;
      if (value !== undefined && !mayBeUnfilled) root.set(key, value);
    }
    return this.builder.finish(this.topLevel(root), complete, damage);
  }

  private topLevel(root: PyDict): Record<string, unknown> {
    if (root.has("entries")) root.set("entries", null);
    return this.toFields(root, 0);
  }

  private toFields(dict: PyDict, depth: number): Record<string, unknown> {
    const fields: Record<string, unknown> = {};
    for (const [key, value] of dict) {
      if (typeof key !== "object" && key !== "__proto__") fields[String(key)] = this.toPlain(value, depth + 1);
    }
    return fields;
  }

  private toPlain(value: PyValue, depth: number): unknown {
    if (--this.valuesLeft < 0) throw this.scanner.error("too_large", "values that repeat too often");
    if (typeof value !== "object") return value;
    if (value instanceof PyFloat) return value.value;
    if (depth > MAX_FIELD_DEPTH) return null;
    if (value instanceof Map) return this.toFields(value, depth);
    const items = value instanceof PyTuple ? value.items : value;
    return Array.isArray(items) ? items.map((item) => this.toPlain(item, depth + 1)) : null;
  }
}
