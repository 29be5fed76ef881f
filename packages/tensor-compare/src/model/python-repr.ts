// Values are shown as Python shows them, since that is where they came from.
import type { SavedValue } from "@diag/tensor-files";
import { formatShape } from "./view.ts";

const STRING_ESCAPES: Readonly<Record<string, string>> = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };
const TYPE_NAMES: Readonly<Record<string, string>> = { tensor: "Tensor", unreadable: "Tensor", size: "Size" };

export function floatRepr(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  if (value !== 0 && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e16)) return padExponent(value.toExponential());
  return Number.isInteger(value) ? `${Object.is(value, -0) ? "-" : ""}${value}.0` : String(value);
}

/** Python writes at least two digits of an exponent. */
export function padExponent(text: string): string {
  return text.replace(/e([+-])(\d)$/, "e$10$2");
}

export function typeName(value: SavedValue): string {
  if (value === null) return "NoneType";
  if (typeof value !== "object") return typeof value === "string" ? "str" : typeof value === "boolean" ? "bool" : "int";
  if (value.kind === "object") return value.className.split(".").at(-1) ?? "";
  return value.kind === "symbol" ? value.type : (TYPE_NAMES[value.kind] ?? value.kind);
}

/** A tensor is shown by its dtype and shape. */
export function repr(value: SavedValue): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "string") return quote(value, /[\\\p{Cc}]/gu);
  if (typeof value !== "object") return String(value);
  const list = (items: readonly SavedValue[]): string => items.map(repr).join(", ");
  switch (value.kind) {
    case "float":
      return floatRepr(value.value);
    case "complex":
      return `(${value.real}${value.imaginary < 0 ? "" : "+"}${value.imaginary}j)`;
    case "bytes":
      return `b${quote(Array.from(value.bytes, (byte) => String.fromCharCode(byte)).join(""), /\\|[^ -~]/g)}`;
    case "list":
      return `[${list(value.items)}]`;
    case "tuple":
      return `(${list(value.items)}${value.items.length === 1 ? "," : ""})`;
    case "set":
      return value.items.length === 0 ? "set()" : `{${list(value.items)}}`;
    case "size":
      return `torch.Size([${list(value.items)}])`;
    case "dict":
      return `{${[...value.entries].map(([key, item]) => `${repr(key)}: ${repr(item)}`).join(", ")}}`;
    case "object": {
      const fields = [...value.entries].map(([key, item]) => (typeof key === "string" ? `${key}=` : "") + repr(item));
      return `${typeName(value)}(${fields.join(", ")})`;
    }
    case "symbol":
      return value.text;
    case "tensor":
      return `tensor(${value.dtype} ${formatShape(value.shape)})`;
    case "unreadable":
      return "tensor(unreadable)";
  }
}

function quote(text: string, escaped: RegExp): string {
  const body = text.replace(
    escaped,
    (character) => STRING_ESCAPES[character] ?? `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
  return body.includes("'") && !body.includes('"') ? `"${body}"` : `'${body.replaceAll("'", "\\'")}'`;
}
