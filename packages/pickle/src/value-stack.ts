import type { PickleScanner } from "./scanner.ts";
import type { PyValue } from "./values.ts";

// Python's own recursion limit stops its pickler well before this.
const MAX_DEPTH = 1000;

/** The stack, marks and memo of the pickle machine. It refuses underflows, and values that nest too deeply. */
export class ValueStack {
  private readonly values: PyValue[] = [];
  private readonly depths: number[] = [];
  private readonly marks: number[] = [];
  private readonly memo = new Map<number, { value: PyValue; depth: number }>();
  /** The depth of a container that holds all that was popped since the last push or fill. */
  private holderDepth = 0;
  private readonly scanner: PickleScanner;

  constructor(scanner: PickleScanner) {
    this.scanner = scanner;
  }

  /** Pushes a value, which is taken to hold whatever was just popped. */
  push(value: PyValue): void {
    this.values.push(value);
    this.depths.push(this.takeHolderDepth());
  }

  /** The top value, which is about to take in whatever was just popped. */
  fillTop(): PyValue {
    const index = this.topIndex();
    this.depths[index] = Math.max(this.depths[index] ?? 0, this.takeHolderDepth());
    return this.values[index] ?? null;
  }

  top(): PyValue | undefined {
    return this.values.at(-1);
  }

  /** The values below the `depth`-th open mark, counted from 0: what a pickle that broke off had built so far. */
  below(depth: number): PyValue[] {
    return this.values.slice(0, this.marks[depth]);
  }

  recalled(slot: number): PyValue | undefined {
    return this.memo.get(slot)?.value;
  }

  pop(): PyValue {
    return this.popFrom(this.topIndex())[0] ?? null;
  }

  popMany(amount: number): PyValue[] {
    return this.popFrom(this.checked(this.values.length - amount));
  }

  mark(): void {
    if (this.marks.push(this.values.length) > MAX_DEPTH) throw this.tooDeep();
  }

  popToMark(): PyValue[] {
    const mark = this.marks.pop();
    if (mark === undefined) throw this.scanner.error("wrong_format", "a list of items that was never opened");
    return this.popFrom(mark);
  }

  /** Drops the top value or mark, or everything down to the mark. */
  discard(toMark: boolean): void {
    if (toMark || this.marks.at(-1) === this.values.length) this.popToMark();
    else this.pop();
    this.holderDepth = 0;
  }

  duplicate(): void {
    const index = this.topIndex();
    this.values.push(this.values[index] ?? null);
    this.depths.push(this.depths[index] ?? 0);
  }

  remember(slot: number): void {
    const index = this.topIndex();
    this.memo.set(slot, { value: this.values[index] ?? null, depth: this.depths[index] ?? 0 });
  }

  recall(slot: number): void {
    const found = this.memo.get(slot);
    if (!found) throw this.scanner.error("wrong_format", `a reference to the empty memo slot ${slot}`);
    this.values.push(found.value);
    this.depths.push(found.depth);
  }

  private popFrom(index: number): PyValue[] {
    for (const depth of this.depths.splice(index)) this.holderDepth = Math.max(this.holderDepth, depth + 1);
    return this.values.splice(index);
  }

  private takeHolderDepth(): number {
    const depth = this.holderDepth;
    if (depth > MAX_DEPTH) throw this.tooDeep();
    this.holderDepth = 0;
    return depth;
  }

  private topIndex(): number {
    return this.checked(this.values.length - 1);
  }

  private checked(index: number): number {
    if (index < (this.marks.at(-1) ?? 0)) throw this.scanner.error("wrong_format", "an opcode that lacks its values");
    return index;
  }

  private tooDeep(): Error {
    return this.scanner.error("too_large", `values nested more than ${MAX_DEPTH} deep`);
  }
}
