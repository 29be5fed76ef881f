// What the libraries' tables of formats share. `diag PATH`, the error for an unknown file and the docs read them.
import { DiagError } from "@diag/calls";
import { bytesOf, headOf } from "./read.ts";
import type { Input } from "./source.ts";
import { decodeText } from "./text.ts";

const HEAD_BYTES = 4096;

/** As much of a file or folder as it takes to tell its format. */
export interface Glimpse {
  /** Whether it is of a file or a folder. */
  readonly kind: Input["kind"];
  /** Without a final `.gz`. */
  readonly name: string;
  /** The first 4 KiB, gunzipped. A folder's are empty. */
  readonly bytes: Uint8Array;
  /** Those bytes as text. In a binary file, only the ASCII parts mean anything. */
  readonly text: string;
}

/** A row of a table of formats. Each library adds how the format is read. */
export interface Format {
  /** Completes "This is ...", as in "a safetensors file". */
  readonly name: string;
  /** True only on positive evidence of this format. */
  recognise(glimpse: Glimpse): boolean;
}

/** The file is read only if a format asks for more than its name. Pass `head` if it has been read already. */
export function glimpseOf(input: Input, head?: Uint8Array): Glimpse {
  let [bytes, text] = [head?.subarray(0, HEAD_BYTES), undefined as string | undefined];
  return {
    kind: input.kind,
    name: input.name,
    get bytes() {
      bytes ??= input.kind === "file" ? headOf(input, HEAD_BYTES) : new Uint8Array(0);
      return bytes;
    },
    get text() {
      text ??= decodeText(this.bytes);
      return text;
    },
  };
}

/** The first row that recognises the input. */
export function formatOf<Row extends Format>(table: readonly Row[], input: Input, head?: Uint8Array): Row | undefined {
  const glimpse = glimpseOf(input, head);
  return table.find((row) => row.recognise(glimpse));
}

/** The error for a file that no row recognises. Throws if damage to its gzip packing is why. */
export function unknownFormat(table: readonly Format[], input: Input): DiagError {
  if (input.kind === "file" && headOf(input, 1).length === 0 && bytesOf(input).length === 0)
    return new DiagError("empty_file", `${input.path}: the file is empty`);
  const known = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(table.map(({ name }) => name));
  return new DiagError("wrong_format", `${input.path}: is not ${known}`);
}

/** Whether `bytes` hold `magic`, one character a byte, at `offset`. */
export function hasMagic(bytes: Uint8Array, magic: string, offset = 0): boolean {
  return [...magic].every((character, index) => bytes[offset + index] === character.charCodeAt(0));
}
