import type { DiagError } from "@diag/calls";
import type { StoredTensor } from "./stored-tensor.ts";

/** What a file holds, without cycles. `None` is `null`, and an `int` is a number, or a bigint beyond 2^53. */
export type SavedValue =
  | null
  | boolean
  | number
  | bigint
  | string
  | StoredTensor
  | { readonly kind: "float"; readonly value: number }
  | { readonly kind: "complex"; readonly real: number; readonly imaginary: number }
  | { readonly kind: "bytes"; readonly bytes: Uint8Array }
  | { readonly kind: "list" | "tuple" | "set" | "size"; readonly items: readonly SavedValue[] }
  | { readonly kind: "dict"; readonly entries: SavedEntries }
  /** A dtype, a device or a class, or the place where a value held itself. */
  | { readonly kind: "symbol"; readonly type: "dtype" | "device" | "type" | "cycle"; readonly text: string }
  /** An instance of a class that is not known: its arguments by position, and its attributes by name. */
  | { readonly kind: "object"; readonly className: string; readonly entries: SavedEntries }
  /** A tensor that cannot be read, in a file whose others can. */
  | { readonly kind: "unreadable"; readonly error: DiagError };

export type SavedEntries = ReadonlyMap<SavedValue, SavedValue>;

/** The members of SavedValue that have this `kind`. */
export type Saved<Kind extends Extract<SavedValue, object>["kind"]> = Extract<SavedValue, object> & { kind: Kind };

export function isSaved<Kind extends Extract<SavedValue, object>["kind"]>(
  value: SavedValue | undefined,
  kind: Kind,
): value is Saved<Kind> {
  return typeof value === "object" && value?.kind === kind;
}

/** The keys or indexes of a container, with their values. Nothing for any other value. */
export function childrenOf(value: SavedValue): [key: SavedValue, value: SavedValue][] {
  if (typeof value !== "object" || value === null) return [];
  if ("entries" in value) return [...value.entries];
  return "items" in value ? [...value.items.entries()] : [];
}

/** Whether `value` is a tensor, readable or not, or has one inside. */
export function holdsTensor(value: SavedValue): boolean {
  return (
    isSaved(value, "tensor") ||
    isSaved(value, "unreadable") ||
    childrenOf(value).some(([, child]) => holdsTensor(child))
  );
}

/** Why each unreadable tensor inside `value` is so. */
export function unreadableIn(value: SavedValue): DiagError[] {
  return isSaved(value, "unreadable") ? [value.error] : childrenOf(value).flatMap(([, child]) => unreadableIn(child));
}

export interface NamedTensor {
  /** The keys and indexes that lead to the tensor, joined by dots. Empty where the file holds a bare tensor. */
  readonly name: string;
  readonly tensor: StoredTensor;
}

/** Every readable tensor inside `value`, in the order of saving. */
export function listTensors(value: SavedValue, name = ""): NamedTensor[] {
  if (isSaved(value, "tensor")) return [{ name, tensor: value }];
  return childrenOf(value).flatMap(([key, child]) => listTensors(child, childName(name, key)));
}

/** The dotted name of what lies under `key` in the container named `parent`. */
export function childName(parent: string, key: SavedValue): string {
  return parent === "" ? keyText(key) : `${parent}.${keyText(key)}`;
}

function keyText(key: SavedValue): string {
  if (typeof key !== "object" || key === null) return String(key);
  if (key.kind === "float") return String(key.value);
  if (key.kind === "symbol") return key.text;
  const parts = childrenOf(key).map(([, part]) => keyText(part));
  return `(${parts.join(",")})`;
}
