import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { PyByteArray, PyFloat, PyFrozenSet, PyGlobal, PyPersistentId, PyTuple, readPickle } from "../src/index.ts";

const read = (latin1: string) => readPickle(Buffer.from(latin1, "latin1"), "x.pkl").value;
const failure = (code: string) => expect.objectContaining({ code, message: expect.stringMatching(/^x\.pkl: /) });

describe.each([2, 3, 4, 5])("CPython's protocol %i", (protocol) => {
  const bytes = readFileSync(new URL(`fixtures/protocol-${protocol}.pkl`, import.meta.url));
  const plain = readPickle(bytes, "x.pkl");
  const shared = readPickle(bytes, "x.pkl", plain.end);
  const objects = readPickle(bytes, "x.pkl", shared.end);

  test("plain data keeps its types and exact values", () => {
    expect(Object.fromEntries(plain.value)).toStrictEqual({
      atoms: [null, true, false, 2, new PyFloat(2), new PyFloat(-0.5), new PyFloat(Infinity)],
      ints: [255, 65535, -1, -(2 ** 40), 2 ** 53 - 1, 2n ** 53n, -(2n ** 63n), 1798000000123456789n, 2n ** 2100n],
      text: ["", "\ufeffé😀", "x".repeat(300)],
      bytes: [
        Uint8Array.of(),
        Uint8Array.of(0, 255),
        new Uint8Array(300).fill(121),
        new PyByteArray(Uint8Array.of(128)),
        new PyByteArray(Uint8Array.of()),
      ],
      tuples: [[], [1], [1, 2], [1, 2, 3], [1, 2, 3, 4]].map((items) => new PyTuple(items)),
      sets: [new Set([1, 2]), new PyFrozenSet([3])],
      keys: new Map([
        [1, "int"],
        ["1", "str"],
        ["__proto__", [0]],
      ]),
    });
  });

  test("shared and cyclic values keep their identity", () => {
    const [names, last, again, loop, knot] = shared.value;
    expect(last).toBe("299");
    expect(again).toBe(names);
    expect(loop[0]).toBe(loop);
    expect(knot.items[0][0]).toBe(knot);
  });

  test("imports and calls become records", () => {
    const [ordered, deque, point, storage, print, keyed] = objects.value;
    expect(ordered.path).toBe("collections.OrderedDict");
    expect([...ordered.entries].flat()).toEqual(["a", 1, "b", 2]);
    expect(ordered.state).toEqual(new Map([["note", "kept"]]));
    expect(deque.items).toEqual([1, 2]);
    expect([point.path, point.state]).toEqual(["__main__.Point", new Map([["x", 1]])]);
    expect(storage).toEqual(new PyPersistentId(new PyTuple(["storage", "0"])));
    expect(print).toEqual(new PyGlobal("builtins", "print"));
    if (protocol >= 4) expect([keyed.args, keyed.keywords]).toEqual([[1], new Map([["unit", "m"]])]);
  });

  test("the last pickle ends where the file does", () => expect(objects.end).toBe(bytes.length));

  test("a cut at any byte is reported as one", () => {
    for (let length = 0; length < plain.end; length++) {
      expect(() => readPickle(bytes.subarray(0, length), "x.pkl")).toThrow(failure("truncated"));
    }
  });
});

test("opcodes that only huge or Python 2 files hold are read", () => {
  const length8 = "\x01\0\0\0\0\0\0\0";
  expect(read(`(U\x01aT\x01\0\0\0b\x8d${length8}c\x8e${length8}d2K\x010t.`).items).toEqual([
    "a",
    "b",
    "c",
    Uint8Array.of(100),
    Uint8Array.of(100),
  ]);
});

test.each([
  ["an unknown opcode", "\x80\x02\xff.", "wrong_format"],
  ["an unknown protocol", "\x80\x09N.", "wrong_format"],
  ["an empty stack", "\x80\x02.", "wrong_format"],
  ["an empty memo slot", "h\x05.", "wrong_format"],
  ["a key without a value", "}(Nu.", "wrong_format"],
  ["a length beyond the file", "\x8e\xff\xff\xff\xff\xff\xff\xff\x7f.", "truncated"],
  ["deep tuples", `N${"\x85".repeat(2000)}.`, "too_large"],
  ["deep lists", `${"]".repeat(2000)}${"a".repeat(1999)}.`, "too_large"],
  ["a huge integer", `\x8b\0\0\x01\0${"\x01".repeat(65536)}.`, "too_large"],
  [
    "a list copied many times",
    `cbuiltins\nset\nq\0](${"N".repeat(999)}e\x85q\x01${"h\0h\x01R".repeat(99)}.`,
    "too_large",
  ],
])("%s is refused", (_, pickle, code) => expect(() => read(pickle)).toThrow(failure(code)));
