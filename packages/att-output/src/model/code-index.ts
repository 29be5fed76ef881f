import type { Int64 } from "./int64.ts";
import type { JsonObject, JsonValue } from "./json-value.ts";
import { UNMATCHED } from "./wave.ts";

/** With code object 0 the address is absolute; otherwise it is one of that ELF file's. */
export interface Pc {
  readonly codeObjectId: Int64;
  readonly address: Int64;
}

/** The pc of an instruction that was not matched to code. */
export const NO_PC: Pc = { codeObjectId: 0, address: 0 };

/** The positions in a row of `code.json`. */
export const Cell = { isa: 0, line: 2, source: 3, codeObjectId: 4, address: 5, hits: 6, afterIdle: 10 } as const;
export const CODE_HEADER = "ISA, _, LineNumber, Source, Codeobj, Vaddr, Hit, Latency, Stall, Idle";

export interface CodeRow {
  /** A `short` row lacks columns and is only passed through. An `unknown` one stands for a pc outside the index. */
  readonly kind: "instruction" | "label" | "short" | "unknown";
  readonly isa: string;
  /** The row's id, not a source line. `LineNumbers` gives `unknown` rows theirs. */
  readonly line: number;
  readonly source: string | null;
  readonly pc: Pc;
  readonly cells: readonly JsonValue[];
}

export interface Kernel {
  readonly pc: Pc;
  readonly name: string;
}

/** The content of a `code.json`. */
export interface CodeDocument {
  readonly rows: readonly CodeRow[];
  readonly kernels: readonly Kernel[];
  /** All its keys in order, so that unknown ones are carried over. */
  readonly fields: JsonObject;
}

export const NO_CODE: CodeDocument = { rows: [], kernels: [], fields: new Map() };

export class PcMap<Value> {
  readonly #byCodeObject = new Map<Int64, Map<Int64, Value>>();

  get(codeObjectId: Int64, address: Int64): Value | undefined {
    return this.#byCodeObject.get(codeObjectId)?.get(address);
  }

  set({ codeObjectId, address }: Pc, value: Value): void {
    const byAddress = this.#byCodeObject.get(codeObjectId) ?? new Map<Int64, Value>();
    this.#byCodeObject.set(codeObjectId, byAddress.set(address, value));
  }
}

/** The code of one run. It grows by a row for each pc that the trace names and the document lacks. */
export class CodeIndex {
  readonly document: CodeDocument;
  readonly rows: CodeRow[];
  readonly #rowByPc = new PcMap<number>();
  readonly #kernelNames = new PcMap<string>();

  constructor(document: CodeDocument) {
    this.document = document;
    this.rows = [...document.rows];
    for (const [row, { kind, pc }] of this.rows.entries()) if (kind === "instruction") this.#rowByPc.set(pc, row);
    for (const kernel of document.kernels) this.nameKernel(kernel);
  }

  find({ codeObjectId, address }: Pc): number | undefined {
    return this.#rowByPc.get(codeObjectId, address);
  }

  /** The row that a traced instruction at this pc belongs to. */
  rowFor(codeObjectId: Int64, address: Int64): number {
    if (codeObjectId === 0 && address === 0) return UNMATCHED;
    const known = this.#rowByPc.get(codeObjectId, address);
    if (known !== undefined) return known;
    const pc = { codeObjectId, address };
    this.#rowByPc.set(pc, this.rows.length);
    return this.rows.push({ kind: "unknown", isa: "", line: 0, source: "", pc, cells: [] }) - 1;
  }

  nameKernel({ pc, name }: Kernel): void {
    this.#kernelNames.set(pc, name);
  }

  /** The names in the `; name` labels. PC sampling records no launches, but lists only the kernels that ran. */
  labelledKernels(): string[] {
    return this.rows.filter(({ isa }) => isa.startsWith("; ")).map(({ isa }) => isa.slice(2));
  }

  /** The label of the function that holds this pc. A kernel that preloads its arguments starts 256 bytes in. */
  labelOf(pc: Pc): CodeRow | undefined {
    for (let row = this.find(pc) ?? -1; row >= 0; row--) {
      const entry = this.rows[row];
      if (entry?.kind === "unknown" || entry?.pc.codeObjectId !== pc.codeObjectId) break;
      if (isFunctionLabel(entry)) return entry;
    }
    return undefined;
  }

  /** The symbol of the function that holds this pc, or else the pc. */
  symbolAt(pc: Pc): string {
    const named = (start: Pc): string | undefined => this.#kernelNames.get(start.codeObjectId, start.address);
    const label = this.labelOf(pc);
    return named(pc) || (label && (named(label.pc) || label.isa.slice(2))) || formatPc(pc);
  }

  /** As AMD's tools name it, which is only by its exact address. */
  kernelName(pc: Pc): string {
    return this.#kernelNames.get(pc.codeObjectId, pc.address) || formatPc(pc);
  }
}

export function isFunctionLabel({ kind, isa }: CodeRow): boolean {
  return kind === "label" && /^; (?!_?label)/.test(isa);
}

export function formatPc({ codeObjectId, address }: Pc): string {
  return `${codeObjectId} / 0x${address.toString(16)}`;
}

export function isNoPc({ codeObjectId, address }: Pc): boolean {
  return codeObjectId === 0 && address === 0;
}
