const bytes = Uint8Array.from({ length: 100_000 }, (_, index) => index);

export function run() {
  return bytes.reduce((sum, byte) => (sum * 31 + byte) | 0, 0);
}
