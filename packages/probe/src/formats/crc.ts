/** A 32-bit cyclic redundancy check with this reversed polynomial. */
function crcWith(polynomial: number): (bytes: Uint8Array) => number {
  const table = Int32Array.from({ length: 256 }, (_, byte) => {
    let crc = byte;
    for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ polynomial : crc >>> 1;
    return crc;
  });
  return (bytes) => {
    let crc = -1;
    for (let index = 0; index < bytes.length; index++)
      crc = (table[(crc ^ (bytes[index] ?? 0)) & 0xff] ?? 0) ^ (crc >>> 8);
    return ~crc >>> 0;
  };
}

/** As Python's `zlib.crc32`. */
export const crc32 = crcWith(0xedb88320);
export const crc32c = crcWith(0x82f63b78);
