import { PyByteArray, PyFrozenSet, PyGlobal, type PyValue } from "./values.ts";

/**
 * Older protocols have no opcodes for bytes and sets, and spell them as calls. This gives the value of such
 * a call, so that results don't depend on the protocol, and `undefined` for any other call.
 */
export function builtinValue(callable: PyValue, args: readonly PyValue[]): PyValue | undefined {
  if (!(callable instanceof PyGlobal)) return undefined;
  const [first, second] = args;
  switch (callable.path) {
    case "_codecs.encode":
      return typeof first === "string" && second === "latin1" ? latin1Bytes(first) : undefined;
    case "builtins.bytes":
      return first === undefined ? new Uint8Array() : undefined;
    case "builtins.bytearray":
      if (first === undefined) return new PyByteArray(new Uint8Array());
      return first instanceof Uint8Array ? new PyByteArray(first) : undefined;
    case "builtins.set":
      return Array.isArray(first) ? new Set(first) : undefined;
    case "builtins.frozenset":
      return Array.isArray(first) ? new PyFrozenSet(first) : undefined;
    default:
      return undefined;
  }
}

function latin1Bytes(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}
