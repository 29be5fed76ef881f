// PyTorch writes a dump as one plain-data pickle: `version`, `pg_config`, `pg_status`, then `entries`, so a cut
// file still gives its groups, their progress and the oldest entries. Every string and stack frame is written once
// and then fetched from the memo, which makes the opcodes of a repeated call equal but for its numbers.
import { DiagError, isDiagError } from "@diag/errors";
import { PickleMachine, PickleScanner, type PyDict, PyFloat, PyTuple, type PyValue, Token } from "@diag/pickle";
import type { Dump } from "../model/dump.ts";
import { DumpBuilder, type EntryTemplate } from "./dump-builder.ts";
import { notADump } from "./dump-fields.ts";
import { EntryPatterns } from "./entry-pattern.ts";

const CODE_TOKENS: ReadonlySet<Token> = new Set([
  Token.Global,
  Token.StackGlobal,
  Token.Reduce,
  Token.NewObject,
  Token.NewObjectWithKeywords,
  Token.Build,
  Token.PersistentId,
]);
// No field that we read lies deeper.
const MAX_FIELD_DEPTH = 4;
// Shared values let a small file unfold into a huge one. Real dumps stay below 3.
const MAX_VALUES_PER_BYTE = 16;

export function readPickleDump(bytes: Uint8Array, subject: string): Dump {
  return new PickleDumpReader(bytes, subject).read();
}

class PickleDumpReader {
  private readonly scanner: PickleScanner;
  private readonly machine: PickleMachine;
  private readonly builder: DumpBuilder;
  private readonly patterns = new EntryPatterns<EntryTemplate>();
  /** Where the entry ends whose pattern is waiting to be learnt. */
  private patternEnd = -1;
  private valuesLeft: number;
  private readonly subject: string;

  constructor(bytes: Uint8Array, subject: string) {
    this.scanner = new PickleScanner(bytes, subject);
    this.machine = new PickleMachine(this.scanner);
    this.builder = new DumpBuilder(subject);
    this.valuesLeft = MAX_VALUES_PER_BYTE * bytes.length;
    this.subject = subject;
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
      if (token === Token.Put && machine.stack.recalled(scanner.value) !== undefined) this.patterns.forget();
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
    const isScanned = this.scanner.offset === this.patternEnd && template.numberCount === this.patterns.numbers.count;
    if (isScanned) this.patterns.learn(template);
  }

  private takeKnownEntries(): void {
    const { scanner, patterns, builder } = this;
    for (;;) {
      scanner.checkpoint();
      this.patternEnd = this.scanPattern() ? scanner.offset : -1;
      const template = this.patternEnd < 0 ? undefined : patterns.recall();
      if (!template) break;
      builder.add(template, patterns.numbers);
    }
    scanner.rewind();
  }

  /** Scans one dict. False if it is none, or holds something new to the memo. */
  private scanPattern(): boolean {
    const { scanner, patterns } = this;
    const { numbers } = patterns;
    if (scanner.next() !== Token.EmptyDict || scanner.next() !== Token.Mark) return false;
    patterns.begin();
    for (let depth = 1; ; ) {
      const token = scanner.next();
      switch (token) {
        case Token.Get:
          if (scanner.value >= 2 ** 24) return false;
          patterns.push((scanner.value << 8) | token);
          continue;
        case Token.Int:
          if (depth === 1) numbers.push(scanner.value, 0);
          else patterns.push(scanner.value);
          break;
        case Token.Long: {
          if (depth > 1 || scanner.end - scanner.start !== 8) return false;
          const { view, start } = scanner;
          numbers.push(view.getInt32(start + 4, true) * 2 ** 32, view.getUint32(start, true));
          break;
        }
        case Token.Float:
          if (depth > 1) return false;
          numbers.push(scanner.value, 0);
          break;
        case Token.Mark:
          depth++;
          break;
        case Token.Appends:
        case Token.SetItems:
          if (--depth === 0) return token === Token.SetItems;
          break;
        case Token.ShortTuple:
          patterns.push(scanner.value);
          break;
        case Token.EmptyList:
        case Token.None:
        case Token.True:
        case Token.False:
          break;
        default:
          return false;
      }
      patterns.push(token);
    }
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
    const pairs = [...dict].map(([key, value]) => [typeof key === "object" ? "" : key, this.toPlain(value, depth + 1)]);
    return Object.fromEntries(pairs);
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
