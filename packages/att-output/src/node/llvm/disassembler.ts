import type { Warning } from "@diag/calls";
import { withFileOf } from "@diag/io/node";
import type { Elf } from "../../formats/code/elf.ts";
import { asDamage } from "../../formats/damage.ts";
import type { Disassembled, Disassembler } from "../../formats/reading.ts";
import { disassemble, type ProgramInput, symbolize } from "./disassemble.ts";
import { findLlvm, firstLlvmFor, type LlvmTools } from "./llvm-tools.ts";

/** Looks for LLVM on first use, and again for a target that needs a newer one. */
export function llvmDisassembler(objdump: string | undefined): Disassembler {
  let found: LlvmTools | undefined;
  return async (source, elf, warnings, signal, range) => {
    const minVersion = firstLlvmFor(elf.target) ?? 0;
    if ((found?.version ?? -1) < minVersion) found = await findLlvm(objdump, minVersion, signal);
    const tools = found;
    if (tools)
      return withFileOf(source, (file) =>
        listInstructions({ file, path: source.path, range }, elf, tools, warnings, signal),
      );
    warnings.push(noDisassembler(elf.target));
    return [];
  };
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
  file: ProgramInput,
  elf: Elf,
  tools: LlvmTools,
  warnings: Warning[],
  signal: AbortSignal | undefined,
): Promise<Disassembled[]> {
  let instructions: Disassembled[];
  try {
    instructions = await disassemble(file, elf.target, tools, signal);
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
    const sources = await symbolize(file, addresses, tools.symbolizer, signal);
    return instructions.map((instruction) => ({ ...instruction, source: sources.get(instruction.address) ?? "" }));
  } catch (error) {
    warnings.push(asDamage(error, "Its instructions have no source lines", "no_symbolizer"));
    return instructions;
  }
}
