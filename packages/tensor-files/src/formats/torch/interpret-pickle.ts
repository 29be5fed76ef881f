import { DiagError, isDiagError } from "@diag/calls";
import { PyFloat, type PyGlobal, type PyObject, type PyValue, readPickle } from "@diag/pickle";
import { isDType } from "../../model/dtype.ts";
import { childrenOf, isSaved, type SavedValue } from "../../model/saved-value.ts";
import { rebuildNumpy } from "./numpy-objects.ts";
import { rebuildStorage, rebuildTensor } from "./rebuild-tensor.ts";
import type { Storages } from "./storage.ts";

// A pickle is read whole, and holds only headers, unless NumPy arrays lie inside it.
export const MAX_PICKLE_BYTES = 2 ** 30;
// Values are walked by recursion, and this keeps that far from the end of the stack.
const MAX_DEPTH = 200;
// Shared values are counted each time, since whoever walks the result meets them each time.
const MAX_VALUES = 10_000_000;
const CYCLE: SavedValue = { kind: "symbol", type: "cycle", text: "..." };

/** Gives meaning to the calls that PyTorch and NumPy pickle. Any other call becomes an inert object. */
export function interpretPickle(root: PyValue, storages: Storages): SavedValue {
  return new Interpreter(storages).convert(root);
}

/** A pickle that `pickle.dump` wrote, and that thus refers to no storage. */
export function readSavedPickle(bytes: Uint8Array, name: string): SavedValue {
  const open = (): never => {
    throw new DiagError("wrong_format", `${name}: refers to a storage, but has none`);
  };
  return interpretPickle(readPickle(bytes, name).value, { name, bigEndian: false, open });
}

class Interpreter {
  private readonly storages: Storages;
  private readonly done = new Map<object, { value: SavedValue; size: number; height: number }>();
  private valueCount = 0;
  private depth = 0;
  private deepest = 0;

  constructor(storages: Storages) {
    this.storages = storages;
  }

  readonly convert = (value: PyValue): SavedValue => {
    this.count(1, 0);
    if (typeof value !== "object" || value === null) return value;
    const known = this.done.get(value);
    if (known) {
      this.count(known.size, known.height);
      return known.value;
    }
    const entry = { value: CYCLE, size: 0, height: 0 };
    this.done.set(value, entry);
    const [countBefore, deepestBefore] = [this.valueCount, this.deepest];
    this.deepest = ++this.depth;
    entry.value = this.convertNew(value);
    entry.size = this.valueCount - countBefore;
    entry.height = this.deepest - --this.depth;
    this.deepest = Math.max(this.deepest, deepestBefore);
    return entry.value;
  };

  private count(values: number, height: number): void {
    this.valueCount += values;
    this.deepest = Math.max(this.deepest, this.depth + height);
    if (this.valueCount <= MAX_VALUES && this.deepest <= MAX_DEPTH) return;
    const limits = `more than ${MAX_VALUES} values, or nests them more than ${MAX_DEPTH} deep`;
    throw new DiagError("too_large", `${this.storages.name}: holds ${limits}`);
  }

  private convertNew(value: Extract<PyValue, object>): SavedValue {
    if (value instanceof Map) return { kind: "dict", entries: this.convertEntries(value) };
    if (Array.isArray(value)) return { kind: "list", items: value.map(this.convert) };
    if (value instanceof Set) return { kind: "set", items: [...value].map(this.convert) };
    if (value instanceof Uint8Array) return { kind: "bytes", bytes: value };
    switch (value.kind) {
      case "float":
        return value;
      case "tuple":
        return { kind: "tuple", items: value.items.map(this.convert) };
      case "frozenset":
        return { kind: "set", items: value.items.map(this.convert) };
      case "bytearray":
        return { kind: "bytes", bytes: value.bytes };
      case "global":
        return symbolFor(value);
      case "persistent_id":
        return rebuildStorage(value, this.storages);
      case "object":
        return this.convertArray(value) ?? this.convertKnownClass(value) ?? this.convertInstance(value);
    }
  }

  private convertEntries(entries: ReadonlyMap<PyValue, PyValue>): Map<SavedValue, SavedValue> {
    const converted = new Map<SavedValue, SavedValue>();
    for (const [key, value] of entries) converted.set(this.convert(key), this.convert(value));
    return converted;
  }

  private convertArray(call: PyObject): SavedValue | undefined {
    try {
      return rebuildTensor(call, this.storages, this.convert) ?? rebuildNumpy(call, this.storages.name);
    } catch (error) {
      if (!isDiagError(error) || error.code === "too_large") throw error;
      return { kind: "unreadable", error };
    }
  }

  private convertKnownClass({ path, args: [first = null, second], entries }: PyObject): SavedValue | undefined {
    switch (path) {
      case "collections.OrderedDict":
      case "collections.defaultdict":
        // Python 2 gave an OrderedDict its pairs as an argument, which stays an object that holds them.
        return Array.isArray(first) ? undefined : { kind: "dict", entries: this.convertEntries(entries) };
      case "torch.Size":
        return { kind: "size", items: childrenOf(this.convert(first)).map(([, size]) => size) };
      case "torch.device":
        if (typeof first !== "string") return undefined;
        return { kind: "symbol", type: "device", text: typeof second === "number" ? `${first}:${second}` : first };
      case "builtins.complex":
        if (!(first instanceof PyFloat && second instanceof PyFloat)) return undefined;
        return { kind: "complex", real: first.value, imaginary: second.value };
      default:
        return undefined;
    }
  }

  private convertInstance({ path, args, items, keywords, entries, state }: PyObject): SavedValue {
    const fields = this.convertEntries(new Map([...[...args, ...items].entries(), ...(keywords ?? []), ...entries]));
    const attributes = this.convert(state ?? null);
    if (isSaved(attributes, "dict")) for (const [name, value] of attributes.entries) fields.set(name, value);
    else if (attributes !== null) fields.set("state", attributes);
    return { kind: "object", className: path ?? "object", entries: fields };
  }
}

function symbolFor({ module, name, path }: PyGlobal): SavedValue {
  return { kind: "symbol", type: module === "torch" && isDType(name) ? "dtype" : "type", text: path };
}
