/** A tuple of two, as `process_group` is. */
export class Pair {
  items: [unknown, unknown];
  constructor(first: unknown, second: unknown) {
    this.items = [first, second];
  }
  toJSON() {
    return this.items;
  }
}

/** Writes plain data with the opcodes of PyTorch's own pickler, which memoises strings and stack frames. */
export function toPickle(root: unknown): Buffer {
  const bytes: number[] = [0x80, 2];
  const memo = new Map<unknown, number>();
  const push = (opcode: string, value = 0n, width = 0) => {
    bytes.push(opcode.charCodeAt(0));
    for (let at = 0n; at < width; at++) bytes.push(Number((value >> (8n * at)) & 0xffn));
  };
  const slot = (short: string, long: string, index: number) =>
    index < 256 ? push(short, BigInt(index), 1) : push(long, BigInt(index), 4);
  const remember = (value: unknown) => slot("q", "r", memo.set(value, memo.size).size - 1);
  const write = (value: unknown): void => {
    if (memo.has(value)) slot("h", "j", memo.get(value));
    else if (typeof value === "string") {
      const utf8 = Buffer.from(value);
      push("X", BigInt(utf8.length), 4);
      for (const byte of utf8) bytes.push(byte);
      remember(value);
    } else if (typeof value === "bigint") push("\x8a", (value << 8n) | 8n, 9);
    else if (typeof value === "number" && !Number.isInteger(value)) {
      bytes.push(0x47, ...Buffer.from(Float64Array.of(value).buffer).reverse());
    } else if (typeof value === "number") {
      const [opcode, width] = value >= 0 && value < 256 ? ["K", 1] : value >= 0 && value < 65_536 ? ["M", 2] : ["J", 4];
      push(opcode, BigInt(value), width);
    } else if (typeof value === "boolean") push(value ? "\x88" : "\x89");
    else if (value === null) push("N");
    else if (value instanceof Pair) {
      value.items.forEach(write);
      push("\x86");
    } else {
      const isList = Array.isArray(value);
      push(isList ? "]" : "}");
      push("(");
      (isList
        ? value
        : Object.entries(value)
            .filter(([, item]) => item !== undefined)
            .flat()
      ).forEach(write);
      push(isList ? "e" : "u");
      if ("filename" in value) remember(value);
    }
  };
  write(root);
  push(".");
  return Buffer.from(bytes);
}

/** Writes a dump as PyTorch's JSON does: sorted keys, no frames, 0 for an unknown time, and status numbers as text. */
export function toJson(dump: object): Buffer {
  const text = JSON.stringify(dump, (key, value) => {
    if (key === "frames" || (key === "entries" && value?.length === 0)) return undefined;
    if (key.startsWith("last_")) return String(value);
    if (key.startsWith("time_")) return `#${value ?? 0}`;
    return value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  });
  return Buffer.from(text.replace(/(_ns":)"#(\d+)"/g, "$1$2"));
}
