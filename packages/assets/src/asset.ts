/** A file that is part of the code, and so needs no disk. */
export interface Asset {
  /** For WebAssembly, base64. */
  readonly text: string;
  /** Of the text, in base64, as a Content-Security-Policy takes it. */
  readonly sha256: string;
}

export function bytesOfAsset({ text }: Asset): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}
