import type { TaskOptions, Warning } from "@diag/calls";
import { readBytes } from "@diag/io/node";
import type { JsonValue } from "../../json/value.ts";
import { CODE_HEADER, type CodeDocument } from "../../model/code-index.ts";
import { addInt64, type Int64 } from "../../model/int64.ts";
import { toCodeDocument } from "../code-document.ts";
import { asDamage } from "../damage.ts";
import type { CodeObjectFile } from "./code-object-files.ts";
import { type Disassembled, disassemble, symbolize } from "./disassemble.ts";
import { type Elf, parseElf } from "./elf.ts";
import { findLlvm, firstLlvmFor, type LlvmTools } from "./llvm-tools.ts";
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
  objdump: string | undefined,
  { signal, onProgress }: TaskOptions,
): Promise<BuiltIndex> {
  const index = new IndexBuilder();
  const warnings: Warning[] = [];
  let target: string | undefined;
  let tools: LlvmTools | undefined;
  for (const [done, file] of files.entries()) {
    onProgress?.({ label: "Disassembling", done, total: files.length });
    let elf: Elf;
    try {
      elf = parseElf(await readBytes(file.path), file.path);
    } catch (error) {
      warnings.push(asDamage(error, "Give its code with --code-index", "bad_code_object"));
      continue;
    }
    target ??= elf.target;
    const minVersion = firstLlvmFor(elf.target) ?? 0;
    if ((tools?.version ?? -1) < minVersion) tools = await findLlvm(objdump, minVersion, signal);
    if (!tools) warnings.push(noDisassembler(elf.target));
    index.add(file, elf, tools ? await listInstructions(file.path, elf, tools, warnings, signal) : []);
  }
  return { document: index.toDocument(), target, warnings };
}

function noDisassembler(target: string | undefined): Warning {
  const version = firstLlvmFor(target);
  const needed = `llvm-objdump${version ? ` from LLVM ${version} or later` : ""}`;
  return {
    code: "no_disassembler",
    message:
      `Matching instructions to ${target ?? "their"} code needs ${needed}, and none is on PATH or in a ROCm install. ` +
      "Name it with --objdump, or give --code-index. Occupancy and wave timing do not need it.",
  };
}

async function listInstructions(
  path: string,
  elf: Elf,
  tools: LlvmTools,
  warnings: Warning[],
  signal: AbortSignal | undefined,
): Promise<Disassembled[]> {
  let instructions: Disassembled[];
  try {
    instructions = await disassemble(path, elf.target, tools, signal);
  } catch (error) {
    warnings.push(asDamage(error, "Its instructions stay unmatched", "no_disassembler"));
    return [];
  }
  if (!elf.sections.has(".debug_line")) return instructions;
  if (!tools.symbolizer) {
    const message = `No llvm-symbolizer lies beside ${tools.objdump}, so source lines lack their inlined callers.`;
    warnings.push({ code: "no_symbolizer", message });
    return instructions;
  }
  try {
    const addresses = instructions.map(({ address }) => address);
    const sources = await symbolize(path, addresses, tools.symbolizer, signal);
    return instructions.map((instruction) => ({ ...instruction, source: sources.get(instruction.address) ?? "" }));
  } catch (error) {
    warnings.push(asDamage(error, "Its instructions have no source lines", "no_symbolizer"));
    return instructions;
  }
}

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
    const funcmap = sections.get(".sqtt_funcmap")?.toString() ?? "";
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
