// Only what llvm-objdump does not print in a stable form: sections and symbols of a 64-bit little-endian ELF file.
// Source: https://llvm.org/docs/AMDGPUUsage.html#elf-code-object
import { DiagError } from "@diag/calls";
import { hasMagic } from "@diag/io";

const MAGIC = "\x7fELF\x02\x01";
const UTF8 = new TextDecoder();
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
  readonly sections: ReadonlyMap<string, Uint8Array>;
}

interface Section {
  readonly nameAt: number;
  readonly type: number;
  readonly link: number;
  readonly bytes: Uint8Array;
}

export function parseElf(bytes: Uint8Array, path: string): Elf {
  if (bytes.length === 0) throw new DiagError("empty_file", `${path}: the file is empty`);
  if (bytes.length < 64 || !hasMagic(bytes, MAGIC) || viewOf(bytes).getUint16(18, true) !== EM_AMDGPU) {
    throw new DiagError("wrong_format", `${path}: not a standard ELF code object for an AMD GPU`);
  }
  const sections = readSections(bytes, path);
  const sectionNames = sections[viewOf(bytes).getUint16(62, true)]?.bytes;
  const functions = new Map<number, string>();
  const labels = new Map<number, Set<string>>();
  for (const type of [SHT_SYMTAB, SHT_DYNSYM]) {
    const table = sections.find((section) => section.type === type);
    if (!table) continue;
    const symbols = viewOf(table.bytes);
    for (let at = 0; at + SYMBOL_BYTES <= table.bytes.length; at += SYMBOL_BYTES) {
      const name = stringAt(sections[table.link]?.bytes, symbols.getUint32(at, true));
      const symbolType = symbols.getUint8(at + 4) & 0xf;
      const address = Number(symbols.getBigUint64(at + 8, true));
      if (name === "" || [SHN_UNDEF, SHN_ABS].includes(symbols.getUint16(at + 6, true))) continue;
      if (symbolType === STT_FUNC && !functions.has(address)) functions.set(address, name);
      if (symbolType === STT_NOTYPE && name.startsWith("label")) {
        labels.set(address, (labels.get(address) ?? new Set<string>()).add(name));
      }
    }
  }
  const named = new Map(sections.map((section) => [stringAt(sectionNames, section.nameAt), section.bytes]));
  const target = /amdgcn-amd-amdhsa--(gfx[0-9a-f]+)/.exec(UTF8.decode(named.get(".note")))?.[1];
  return { target, functions, labels, sections: named };
}

function readSections(bytes: Uint8Array, path: string): Section[] {
  const slice = (offset: number, size: number): Uint8Array => {
    if (offset + size <= bytes.length) return bytes.subarray(offset, offset + size);
    const extent = `a section ends at byte ${offset + size}, but the file has ${bytes.length}`;
    throw new DiagError("truncated", `${path}: ${extent}`);
  };
  const tableAt = Number(viewOf(bytes).getBigUint64(40, true));
  return Array.from({ length: viewOf(bytes).getUint16(60, true) }, (_, index) => {
    const header = viewOf(slice(tableAt + index * SECTION_BYTES, SECTION_BYTES));
    const type = header.getUint32(4, true);
    const [offset, size] = [Number(header.getBigUint64(24, true)), Number(header.getBigUint64(32, true))];
    const content = type === SHT_NOBITS ? slice(0, 0) : slice(offset, size);
    return { nameAt: header.getUint32(0, true), type, link: header.getUint32(40, true), bytes: content };
  });
}

function stringAt(table: Uint8Array | undefined, start: number): string {
  return UTF8.decode(table?.subarray(start, Math.max(table.indexOf(0, start), start)));
}

function viewOf({ buffer, byteOffset, length }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, length);
}
