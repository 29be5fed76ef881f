import { PickleMachine } from "./machine.ts";
import { PickleScanner } from "./scanner.ts";
import { Token } from "./token.ts";
import type { PyValue } from "./values.ts";

export interface Pickle {
  readonly value: PyValue;
  /** The offset just past this pickle, where the next one or other data may start. */
  readonly end: number;
}

/**
 * Reads the pickle (protocol 2 to 5) that starts at `offset`. It never runs code: imports and calls become records.
 * Throws `truncated`, `wrong_format` or `too_large`, with a message that opens with `subject`.
 *
 * @example
 * const first = readPickle(bytes, path);
 * const second = readPickle(bytes, path, first.end);
 */
export function readPickle(bytes: Uint8Array, subject: string, offset = 0): Pickle {
  const scanner = new PickleScanner(bytes, subject, offset);
  const machine = new PickleMachine(scanner);
  for (let token = scanner.next(); token !== Token.Stop; token = scanner.next()) machine.step(token);
  return { value: machine.stack.pop(), end: scanner.offset };
}
