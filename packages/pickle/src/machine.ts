import { builtinValue } from "./builtin-calls.ts";
import type { PickleScanner } from "./scanner.ts";
import { Token } from "./token.ts";
import { ValueStack } from "./value-stack.ts";
import {
  PyByteArray,
  PyFloat,
  PyFrozenSet,
  PyGlobal,
  PyObject,
  PyPersistentId,
  PyTuple,
  type PyValue,
} from "./values.ts";

// Bounds memory, and keeps every Map and Set below V8's limit of 2^24 items.
const MAX_OPCODES = 16_000_000;

/** Builds values from a scanner's tokens. A reader that knows its schema can drive it, and skip what it knows. */
export class PickleMachine {
  readonly stack: ValueStack;
  private readonly scanner: PickleScanner;
  private steps = 0;
  private copiedItems = 0;

  constructor(scanner: PickleScanner) {
    this.scanner = scanner;
    this.stack = new ValueStack(scanner);
  }

  /** Applies the token that the scanner has just given, which is any but `Stop`. */
  step(token: Token): void {
    const { stack, scanner } = this;
    if (++this.steps > MAX_OPCODES) throw scanner.error("too_large", `more than ${MAX_OPCODES} opcodes`);
    if (token === Token.Put) stack.remember(scanner.value);
    else if (token === Token.Get) stack.recall(scanner.value);
    else if (token === Token.Mark) stack.mark();
    else if (token === Token.Dup) stack.duplicate();
    else if (token === Token.Pop || token === Token.PopMark) stack.discard(token === Token.PopMark);
    else if (token === Token.Append) this.append(stack.popMany(1));
    else if (token === Token.Appends || token === Token.AddItems) this.append(stack.popToMark());
    else if (token === Token.SetItem) this.assign(stack.popMany(2));
    else if (token === Token.SetItems) this.assign(stack.popToMark());
    else if (token === Token.Build) this.setState(stack.pop());
    else stack.push(this.create(token));
  }

  private create(token: Token): PyValue {
    const { stack, scanner } = this;
    switch (token) {
      case Token.True:
      case Token.False:
        return token === Token.True;
      case Token.Int:
        return scanner.value;
      case Token.Long:
        return scanner.long();
      case Token.Float:
        return new PyFloat(scanner.value);
      case Token.Text:
        return scanner.text();
      case Token.Bytes:
        return this.operandBytes();
      case Token.ByteArray:
        return new PyByteArray(this.operandBytes());
      case Token.EmptyList:
        return [];
      case Token.EmptyDict:
        return new Map();
      case Token.EmptySet:
        return new Set();
      case Token.ShortTuple:
        return new PyTuple(stack.popMany(scanner.value));
      case Token.Tuple:
        return new PyTuple(stack.popToMark());
      case Token.FrozenSet:
        return new PyFrozenSet(stack.popToMark());
      case Token.Global:
        return this.global(scanner.text().split("\n"));
      case Token.StackGlobal:
        return this.global(stack.popMany(2));
      case Token.Reduce:
      case Token.NewObject:
        return this.call(stack.popMany(2));
      case Token.NewObjectWithKeywords:
        return this.call(stack.popMany(3));
      case Token.PersistentId:
        return new PyPersistentId(stack.pop());
      default:
        return null;
    }
  }

  private operandBytes(): Uint8Array {
    const { bytes, start, end } = this.scanner;
    return new Uint8Array(bytes.buffer, bytes.byteOffset + start, end - start);
  }

  private global([module, name]: readonly PyValue[]): PyGlobal {
    if (typeof module !== "string" || typeof name !== "string") throw this.malformed("a global whose name is no text");
    return new PyGlobal(module, name);
  }

  private call([callable = null, args, keywords]: readonly PyValue[]): PyValue {
    if (!(args instanceof PyTuple)) throw this.malformed("a call whose arguments are no tuple");
    if (keywords !== undefined && !(keywords instanceof Map)) throw this.malformed("keywords that are no dict");
    const builtin = builtinValue(callable, args.items);
    if (builtin === undefined) return new PyObject(callable, args.items, keywords);
    // One memoised argument could be copied again and again, a few bytes of input each time.
    this.copiedItems += builtin instanceof Set ? sizeOf(args.items[0]) : sizeOf(builtin);
    if (this.copiedItems > 2 * this.scanner.bytes.length) throw this.scanner.error("too_large", "too many copies");
    return builtin;
  }

  private append(items: readonly PyValue[]): void {
    const top = this.stack.fillTop();
    const target = top instanceof PyObject ? top.items : top;
    if (Array.isArray(target)) for (const item of items) target.push(item);
    else if (target instanceof Set) for (const item of items) target.add(item);
    else throw this.malformed("items added to something that is no list or set");
  }

  private assign(pairs: readonly PyValue[]): void {
    const top = this.stack.fillTop();
    const target = top instanceof PyObject ? top.entries : top;
    if (!(target instanceof Map)) throw this.malformed("items assigned to something that is no dict");
    if (pairs.length % 2 !== 0) throw this.malformed("a key without a value");
    for (let index = 0; index < pairs.length; index += 2) target.set(pairs[index] ?? null, pairs[index + 1] ?? null);
  }

  private setState(state: PyValue): void {
    const target = this.stack.fillTop();
    if (!(target instanceof PyObject)) throw this.malformed("state given to something that is no object");
    target.state = state;
  }

  private malformed(found: string): Error {
    return this.scanner.error("wrong_format", found);
  }
}

function sizeOf(value: PyValue | undefined): number {
  return Array.isArray(value) || value instanceof Uint8Array ? value.length : 0;
}
