import type { TaskOptions, Warning } from "@diag/calls";
import { bytesOf, decodeText } from "@diag/io";
import { CODE_HEADER, type CodeDocument } from "../../model/code-index.ts";
import { addInt64, type Int64 } from "../../model/int64.ts";
import { isIndirectJump } from "../../model/isa.ts";
import type { JsonValue } from "../../model/json-value.ts";
import { asDamage } from "../damage.ts";
import type { AddressRange, Disassembled, Disassembler } from "../reading.ts";
import { toCodeDocument } from "./code-document.ts";
import type { CodeObjectFile } from "./code-object-files.ts";
import { type Elf, parseElf } from "./elf.ts";
import { parseMarkerTables } from "./marker-tables.ts";

// The version that AMD's Python writer gives an index of this layout.
const INDEX_VERSION = "snapshot_dwarf-1.1";

export interface BuiltIndex {
  readonly document: CodeDocument;
  readonly target: string | undefined;
  readonly warnings: readonly Warning[];
}

/** Disassembles code objects into a code index. One that cannot be read gives a warning, and no rows. */
export async function buildCodeIndex(
  files: readonly CodeObjectFile[],
  { signal, onProgress }: TaskOptions,
  disassemble: Disassembler = withoutLlvm,
): Promise<BuiltIndex> {
  const index = new IndexBuilder();
  const warnings: Warning[] = [];
  let target: string | undefined;
  for (const [done, object] of files.entries()) {
    const { file } = object;
    onProgress?.({ label: "Disassembling", done, total: files.length });
    let elf: Elf;
    try {
      elf = parseElf(bytesOf(file), file.path);
    } catch (error) {
      warnings.push(asDamage(error, "Give its code with --code-index", "bad_code_object"));
      continue;
    }
    target ??= elf.target;
    const list = (range?: AddressRange) => disassemble(file, elf, warnings, signal, range);
    index.add(object, elf, await (object.entries ? listKernels(elf, object.entries, list) : list()));
  }
  return { document: index.toDocument(), target, warnings };
}

/** The functions that hold the entries, or all the code if they can jump out of themselves. */
async function listKernels(
  { functions }: Elf,
  entries: readonly number[],
  list: (range?: AddressRange) => Promise<Disassembled[]>,
): Promise<Disassembled[]> {
  const starts = [0, ...functions.keys()].sort((a, b) => a - b);
  const places = new Set(entries.toSorted((a, b) => a - b).map((entry) => starts.findLastIndex((at) => at <= entry)));
  const kernels: Disassembled[][] = [];
  for (const place of places) kernels.push(await list({ start: starts[place] ?? 0, stop: starts[place + 1] }));
  const instructions = kernels.flat();
  return instructions.some(({ isa }) => isIndirectJump(isa)) ? list() : instructions;
}

const withoutLlvm: Disassembler = async (_file, { target }, warnings) => {
  const cure = "Give `codeIndex`, or use the diag command. Occupancy and wave timing do not need it.";
  const message = `Matching instructions to ${target ?? "their"} code needs LLVM, which cannot run here. ${cure}`;
  warnings.push({ code: "no_disassembler", message });
  return [];
};

class IndexBuilder {
  readonly #rows: JsonValue[] = [];
  readonly #kernels: JsonValue[] = [];
  readonly #markerTables = new Map<string, JsonValue[]>();

  add(
    { id, loadBase }: CodeObjectFile,
    { functions, labels, sections }: Elf,
    instructions: readonly Disassembled[],
  ): void {
    const loaded = (address: number): Int64 => addInt64(loadBase, address);
    const addRow = (isa: string, source: string, address: number): void => {
      this.#rows.push([isa, 0, this.#rows.length + 1, source, id, loaded(address), 0, 0, 0, 0]);
    };
    for (const { address, isa, source } of instructions) {
      const name = functions.get(address);
      if (name !== undefined) addRow(labelText(name), name, address);
      for (const label of labels.get(address) ?? []) addRow(labelText(label), "", address);
      addRow(isa, source, address);
    }
    const addressByName = new Map<string, Int64>();
    for (const [address, name] of [...functions].sort(([a], [b]) => a - b)) {
      addressByName.set(name, loaded(address));
      this.#kernels.push(new Map(Object.entries({ address: loaded(address), codeobj: id, name, demangled: name })));
    }
    const funcmap = decodeText(sections.get(".sqtt_funcmap") ?? new Uint8Array());
    for (const [table, row] of parseMarkerTables(funcmap, id, (name) => addressByName.get(name))) {
      const rows = this.#markerTables.get(table) ?? [];
      rows.push(row);
      this.#markerTables.set(table, rows);
    }
  }

  toDocument(): CodeDocument {
    const fields = { code: this.#rows, version: INDEX_VERSION, header: CODE_HEADER, kernels: this.#kernels };
    return toCodeDocument(
      new Map<string, JsonValue>([...Object.entries(fields), ...this.#markerTables]),
      "disassembly",
    );
  }
}

/** The viewer lists a label only if it starts with "; _". */
function labelText(name: string): string {
  return name.startsWith("_") ? `; ${name}` : `; _${name}`;
}
