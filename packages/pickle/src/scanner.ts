// A pickle is a program for a stack machine: one opcode byte, then its operand, little-endian but for floats.
// This knows the binary opcodes of protocols 2 to 5.
// Source: https://github.com/python/cpython/blob/main/Lib/pickletools.py
import { DiagError } from "@diag/calls";
import { toHex } from "@exodus/bytes/hex.js";
import { BARE_OPCODES, Token } from "./token.ts";

const HIGHEST_PROTOCOL = 5;
const NEWLINE = 0x0a;
// Python itself refuses to print integers of half this size.
const MAX_INTEGER_BYTES = 4096;
// V8 holds no string above 512 MiB.
const MAX_TEXT_BYTES = 2 ** 28;

const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });
const BARE_TOKENS = Array.from({ length: 256 }, (_, opcode) => BARE_OPCODES.get(opcode) ?? -1);

/**
 * Steps through the opcodes of a pickle without allocating. Operands are left in the fields, and every
 * length is checked against the input. Its errors are `truncated`, `wrong_format` and `too_large`.
 */
export class PickleScanner {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  /** Where the next opcode lies. */
  offset: number;
  /** The last token's number. */
  value = 0;
  /** The last token's bytes. */
  start = 0;
  end = 0;
  /** The slot that the next MEMOIZE fills. Python's picklers count slots up from 0. */
  private nextSlot = 0;
  private savedOffset = 0;
  private savedSlot = 0;
  private readonly subject: string;

  /** `subject` opens each error message: a file name. */
  constructor(bytes: Uint8Array, subject: string, offset = 0) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.subject = subject;
    this.offset = offset;
  }

  next(): Token {
    for (;;) {
      const opcode = this.uint8();
      const bare = BARE_TOKENS[opcode] ?? -1;
      if (bare !== -1) return bare;
      if (opcode === 0x95)
        this.take(8); // FRAME only helps buffering
      else if (opcode === 0x80) this.checkProtocol();
      else return this.withOperand(opcode);
    }
  }

  /** Notes the position, so that a reader can look ahead and then `rewind`. */
  checkpoint(): void {
    this.savedOffset = this.offset;
    this.savedSlot = this.nextSlot;
  }

  rewind(): void {
    this.offset = this.savedOffset;
    this.nextSlot = this.savedSlot;
  }

  /** The last `Text` or `Global` token. */
  text(): string {
    if (this.end - this.start > MAX_TEXT_BYTES) throw this.error("too_large", `a string above ${MAX_TEXT_BYTES} bytes`);
    return UTF8.decode(this.bytes.subarray(this.start, this.end));
  }

  /** The last `Long` token: a number where that is exact. */
  long(): number | bigint {
    const length = this.end - this.start;
    if (length === 0) return 0;
    if (length <= 6) {
      let small = this.view.getInt8(this.end - 1);
      for (let offset = this.end - 2; offset >= this.start; offset--) small = 256 * small + this.view.getUint8(offset);
      return small;
    }
    if (length > MAX_INTEGER_BYTES) throw this.error("too_large", `an integer above ${MAX_INTEGER_BYTES} bytes`);
    const hex = toHex(this.bytes.subarray(this.start, this.end).toReversed());
    const value = BigInt.asIntN(8 * length, BigInt(`0x${hex}`));
    return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  }

  /** An error that says where the pickle holds `found`. */
  error(code: "wrong_format" | "too_large", found: string): DiagError {
    return new DiagError(code, `${this.subject}: the pickle has ${found}, before byte ${this.offset}`);
  }

  private withOperand(opcode: number): Token {
    switch (opcode) {
      case 0x68: // BINGET
        return this.number(Token.Get, this.uint8());
      case 0x6a: // LONG_BINGET
        return this.number(Token.Get, this.uint32());
      case 0x71: // BINPUT
        return this.put(this.uint8());
      case 0x72: // LONG_BINPUT
        return this.put(this.uint32());
      case 0x94: // MEMOIZE
        return this.put(this.nextSlot);
      case 0x4b: // BININT1
        return this.number(Token.Int, this.uint8());
      case 0x4d: // BININT2
        return this.number(Token.Int, this.view.getUint16(this.take(2), true));
      case 0x4a: // BININT
        return this.number(Token.Int, this.view.getInt32(this.take(4), true));
      case 0x47: // BINFLOAT
        return this.number(Token.Float, this.view.getFloat64(this.take(8), false));
      case 0x8a: // LONG1
        return this.span(Token.Long, this.uint8());
      case 0x8b: // LONG4
        return this.span(Token.Long, this.uint32());
      case 0x8c: // SHORT_BINUNICODE
      case 0x55: // SHORT_BINSTRING, from Python 2
        return this.span(Token.Text, this.uint8());
      case 0x58: // BINUNICODE
      case 0x54: // BINSTRING, from Python 2
        return this.span(Token.Text, this.uint32());
      case 0x8d: // BINUNICODE8
        return this.span(Token.Text, this.uint64());
      case 0x43: // SHORT_BINBYTES
        return this.span(Token.Bytes, this.uint8());
      case 0x42: // BINBYTES
        return this.span(Token.Bytes, this.uint32());
      case 0x8e: // BINBYTES8
        return this.span(Token.Bytes, this.uint64());
      case 0x96: // BYTEARRAY8
        return this.span(Token.ByteArray, this.uint64());
      case 0x29: // EMPTY_TUPLE
        return this.number(Token.ShortTuple, 0);
      case 0x85: // TUPLE1
      case 0x86: // TUPLE2
      case 0x87: // TUPLE3
        return this.number(Token.ShortTuple, opcode - 0x84);
      case 0x63: // GLOBAL
        return this.twoLines();
      default:
        throw this.error("wrong_format", `the unknown opcode 0x${opcode.toString(16).padStart(2, "0")}`);
    }
  }

  private checkProtocol(): void {
    const protocol = this.uint8();
    if (protocol > HIGHEST_PROTOCOL) throw this.error("wrong_format", `the unknown protocol ${protocol}`);
  }

  private number(token: Token, value: number): Token {
    this.value = value;
    return token;
  }

  private put(slot: number): Token {
    if (slot >= this.nextSlot) this.nextSlot = slot + 1;
    return this.number(Token.Put, slot);
  }

  private span(token: Token, length: number): Token {
    this.start = this.take(length);
    this.end = this.offset;
    return token;
  }

  private twoLines(): Token {
    const first = this.bytes.indexOf(NEWLINE, this.offset);
    const second = first < 0 ? -1 : this.bytes.indexOf(NEWLINE, first + 1);
    if (second < 0) throw this.truncated();
    this.span(Token.Global, second - this.offset);
    this.offset++;
    return Token.Global;
  }

  private uint8(): number {
    return this.view.getUint8(this.take(1));
  }

  private uint32(): number {
    return this.view.getUint32(this.take(4), true);
  }

  private uint64(): number {
    return this.uint32() + this.uint32() * 2 ** 32;
  }

  /** Steps over `length` bytes, and gives the offset of the first. */
  private take(length: number): number {
    const start = this.offset;
    if (length > this.bytes.length - start) throw this.truncated();
    this.offset = start + length;
    return start;
  }

  private truncated(): DiagError {
    const message = `${this.subject}: the pickle breaks off after ${this.bytes.length} bytes. Was the file cut short?`;
    return new DiagError("truncated", message);
  }
}
