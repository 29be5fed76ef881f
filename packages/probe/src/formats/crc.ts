/** A 32-bit cyclic redundancy check with this reversed polynomial. It takes four bytes at a time, with a table for each. */
function crcWith(polynomial: number): (bytes: Uint8Array) => number {
  const tables = Int32Array.from({ length: 4 * 256 }, (_, index) => {
    let crc = index & 0xff;
    for (let bit = 0; bit < 8 * (1 + (index >> 8)); bit++) crc = crc & 1 ? (crc >>> 1) ^ polynomial : crc >>> 1;
    return crc;
  });
  return (bytes) => {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let crc = -1;
    let index = 0;
    for (; index + 4 <= bytes.length; index += 4) {
      const word = crc ^ view.getInt32(index, true);
      const low = (tables[768 + (word & 0xff)] ?? 0) ^ (tables[512 + ((word >>> 8) & 0xff)] ?? 0);
      crc = low ^ (tables[256 + ((word >>> 16) & 0xff)] ?? 0) ^ (tables[word >>> 24] ?? 0);
    }
    for (; index < bytes.length; index++) crc = (tables[(crc ^ view.getUint8(index)) & 0xff] ?? 0) ^ (crc >>> 8);
    return ~crc >>> 0;
  };
}

/** As Python's `zlib.crc32`. */
export const crc32 = crcWith(0xedb88320);
export const crc32c = crcWith(0x82f63b78);
