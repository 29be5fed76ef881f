// Source: https://pkware.cachefly.net/webdocs/casestudies/APPNOTE.TXT
import { DiagError } from "@diag/calls";
import { type Entry, Reader, ZipReader } from "@zip.js/zip.js/lib/zip-core-native.js";
import { type Bytes, readRange } from "../bytes.ts";
import { openSource } from "../read.ts";
import type { Source } from "../source.ts";
import type { Unpacking } from "./unpacking.ts";

// The tree refuses a name that leads outside, and says which.
const READER_OPTIONS = { useWebWorkers: false, checkSignature: true, filenameValidation: "tolerant" } as const;

class BytesReader extends Reader<Bytes> {
  readonly #bytes: Bytes;

  constructor(bytes: Bytes) {
    super(bytes);
    this.#bytes = bytes;
    this.size = bytes.size;
  }

  override async readUint8Array(start: number, length: number): Promise<Uint8Array> {
    return readRange(this.#bytes, start, Math.min(length, this.size - start), "an entry");
  }
}

export async function unpackZip(source: Source, into: Unpacking): Promise<void> {
  const bytes = openSource(source);
  try {
    const entries: Entry[] = [];
    const reader = new ZipReader(new BytesReader(bytes), READER_OPTIONS);
    for await (const entry of reader.getEntriesGenerator()) {
      into.admit(entry.uncompressedSize);
      entries.push(entry);
    }
    for (const entry of entries) {
      // Older versions of PowerShell's Compress-Archive part folders with backslashes.
      const name = entry.filename.replaceAll("\\", "/");
      if (entry.directory) continue;
      if (entry.encrypted) throw new DiagError("unsupported", `${source.path}: the entry "${name}" is encrypted`);
      await into.addFile(name, entry.lastModDate, (write) => entry.getData(new WritableStream({ write })));
    }
  } finally {
    bytes.close();
  }
}
