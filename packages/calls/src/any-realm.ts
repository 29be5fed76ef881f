// Under Jest, code runs in a realm of its own, and what Node makes fails `instanceof` there.

const tagOf = (value: unknown): string => Object.prototype.toString.call(value);

export function isError(value: unknown): value is Error {
  return value instanceof Error || tagOf(value) === "[object Error]" || tagOf(value) === "[object DOMException]";
}

export function isArrayBuffer(value: unknown): value is ArrayBuffer {
  return tagOf(value) === "[object ArrayBuffer]";
}

/** The message of whatever was thrown. */
export function messageOf(thrown: unknown): string {
  return isError(thrown) ? thrown.message : String(thrown);
}
