import { latin1toString } from "@exodus/bytes/single-byte.js";

const KEY_BYTES = 32;

/** Long JSON strings that earlier dumps held. Comparing their bytes is far quicker than scanning and decoding them. */
export class Spellings {
  private readonly byStart = new Map<string, { readonly view: DataView; readonly text: string }>();

  /** `bytes` go from the opening quote to the closing one, or into white space after it. */
  add(bytes: Uint8Array, text: string): void {
    this.byStart.set(keyAt(bytes, 0), { view: new DataView(Uint8Array.from(bytes).buffer), text });
  }

  /** The known string that is spelled at `offset`, and its length in bytes. */
  at(bytes: Uint8Array, offset: number): { text: string; length: number } | undefined {
    const known = this.byStart.get(keyAt(bytes, offset));
    if (!known) return undefined;
    const length = known.view.byteLength;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    if (offset + length > bytes.length) return undefined;
    // A JSON string holds no zero byte, so where its doubles are equal, so are their bytes. That halves the steps.
    let done = 0;
    while (done + 8 <= length && known.view.getFloat64(done, true) === view.getFloat64(offset + done, true)) done += 8;
    return isSame(known.view, done, view, offset + done, length - done) ? { text: known.text, length } : undefined;
  }
}

/** Whether `length` bytes of `b` repeat those of `a`. */
export function isSame(a: DataView, inA: number, b: DataView, inB: number, length: number): boolean {
  if (inB + length > b.byteLength) return false;
  let at = 0;
  for (; at + 4 <= length; at += 4) {
    if (a.getInt32(inA + at, true) !== b.getInt32(inB + at, true)) return false;
  }
  for (; at < length; at++) {
    if (a.getUint8(inA + at) !== b.getUint8(inB + at)) return false;
  }
  return true;
}

function keyAt(bytes: Uint8Array, offset: number): string {
  return latin1toString(bytes.subarray(offset, offset + KEY_BYTES));
}
