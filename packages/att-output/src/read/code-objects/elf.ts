// Only what llvm-objdump does not print in a stable form: sections and symbols of a 64-bit little-endian ELF file.
import { DiagError } from "@diag/calls";

const MAGIC = Buffer.from("\x7fELF\x02\x01", "latin1");
const EM_AMDGPU = 224;
const [SECTION_BYTES, SYMBOL_BYTES] = [64, 24];
const [SHT_SYMTAB, SHT_NOBITS, SHT_DYNSYM] = [2, 8, 11];
const [STT_NOTYPE, STT_FUNC] = [0, 2];
const [SHN_UNDEF, SHN_ABS] = [0, 0xfff1];

export interface Elf {
  /** Such as "gfx950", from the metadata note. */
  readonly target: string | undefined;
  /** The name of the function at each address. */
  readonly functions: ReadonlyMap<number, string>;
  /** Untyped symbols whose names start with "label", as hand-written assembly has them. */
  readonly labels: ReadonlyMap<number, ReadonlySet<string>>;
  readonly sections: ReadonlyMap<string, Buffer>;
}

interface Section {
  readonly nameAt: number;
  readonly type: number;
  readonly link: number;
  readonly bytes: Buffer;
}

export function parseElf(bytes: Buffer, path: string): Elf {
  if (bytes.length === 0) throw new DiagError("empty_file", `${path}: the file is empty`);
  if (bytes.length < 64 || !bytes.subarray(0, MAGIC.length).equals(MAGIC) || bytes.readUInt16LE(18) !== EM_AMDGPU) {
    throw new DiagError("wrong_format", `${path}: not a standard ELF code object for an AMD GPU`);
  }
  const sections = readSections(bytes, path);
  const sectionNames = sections[bytes.readUInt16LE(62)]?.bytes;
  const functions = new Map<number, string>();
  const labels = new Map<number, Set<string>>();
  for (const type of [SHT_SYMTAB, SHT_DYNSYM]) {
    const table = sections.find((section) => section.type === type);
    for (let at = 0; table && at + SYMBOL_BYTES <= table.bytes.length; at += SYMBOL_BYTES) {
      const name = stringAt(sections[table.link]?.bytes, table.bytes.readUInt32LE(at));
      const symbolType = table.bytes.readUInt8(at + 4) & 0xf;
      const address = Number(table.bytes.readBigUInt64LE(at + 8));
      if (name === "" || [SHN_UNDEF, SHN_ABS].includes(table.bytes.readUInt16LE(at + 6))) continue;
      if (symbolType === STT_FUNC && !functions.has(address)) functions.set(address, name);
      if (symbolType === STT_NOTYPE && name.startsWith("label")) {
        labels.set(address, (labels.get(address) ?? new Set<string>()).add(name));
      }
    }
  }
  const named = new Map(sections.map((section) => [stringAt(sectionNames, section.nameAt), section.bytes]));
  const target = /amdgcn-amd-amdhsa--(gfx[0-9a-f]+)/.exec(named.get(".note")?.toString("latin1") ?? "")?.[1];
  return { target, functions, labels, sections: named };
}

function readSections(bytes: Buffer, path: string): Section[] {
  const slice = (offset: number, size: number): Buffer => {
    if (offset + size <= bytes.length) return bytes.subarray(offset, offset + size);
    const extent = `a section ends at byte ${offset + size}, but the file has ${bytes.length}`;
    throw new DiagError("truncated", `${path}: ${extent}`);
  };
  const tableAt = Number(bytes.readBigUInt64LE(40));
  return Array.from({ length: bytes.readUInt16LE(60) }, (_, index) => {
    const header = slice(tableAt + index * SECTION_BYTES, SECTION_BYTES);
    const type = header.readUInt32LE(4);
    const [offset, size] = [Number(header.readBigUInt64LE(24)), Number(header.readBigUInt64LE(32))];
    const content = type === SHT_NOBITS ? slice(0, 0) : slice(offset, size);
    return { nameAt: header.readUInt32LE(0), type, link: header.readUInt32LE(40), bytes: content };
  });
}

function stringAt(table: Buffer | undefined, start: number): string {
  return table?.toString("utf8", start, Math.max(table.indexOf(0, start), start)) ?? "";
}
