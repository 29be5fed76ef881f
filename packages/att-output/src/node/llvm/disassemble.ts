import { normalize, resolve } from "node:path";
import { DiagError, validate } from "@diag/calls";
import { parseJson } from "@diag/io";
import * as z from "zod";
import type { AddressRange, Disassembled } from "../../formats/reading.ts";
import { FRAME_SEPARATOR } from "../../model/source-chain.ts";
import { firstLlvmFor, type LlvmTools, runTool } from "./llvm-tools.ts";

/** A code object: the `file` that a program can open, and its `path` for messages. */
export interface ProgramInput {
  readonly file: string;
  readonly path: string;
  /** Default: all of its code. */
  readonly range?: AddressRange | undefined;
}

// "\ts_cbranch_scc0 label_7   // 000000001954: BFA1FF9B <kernel+0xc4>"
const INSTRUCTION_LINE = /^\s+(\S.*?)\s*\/\/ ([0-9A-Fa-f]+): ([0-9A-Fa-f]+)/;
const SOURCE_LINE = /^; (.+:\d+)$/;
// Some data words among the code are normal; more mean that the disassembler does not know the target.
const MAX_UNKNOWN_SHARE = 0.5;

const symbolizedSchema = z.object({
  Address: z.string(),
  Symbol: z.array(z.object({ FileName: z.string(), Line: z.int() })).default([]),
});

/** Each instruction's source is its innermost line, where there is no symbolizer to tell more. */
export async function disassemble(
  { file, path, range }: ProgramInput,
  target: string | undefined,
  tools: LlvmTools,
  signal: AbortSignal | undefined,
): Promise<Disassembled[]> {
  const instructions: Disassembled[] = [];
  let source = "";
  const onLine = (line: string): void => {
    const [, text, address = "", firstWord = ""] = INSTRUCTION_LINE.exec(line) ?? [];
    if (text === undefined) source = line.endsWith(">:") ? "" : (SOURCE_LINE.exec(line)?.[1] ?? source);
    else instructions.push({ address: Number.parseInt(address, 16), isa: withBranchOffset(text, firstWord), source });
  };
  const bounds = Object.entries(range ?? {}).flatMap(([end, at]) => (at === undefined ? [] : `--${end}-address=${at}`));
  const args = ["-d", "--no-show-raw-insn", ...bounds, ...(tools.symbolizer ? [] : ["-l"]), resolve(file)];
  const complaint = await runTool(tools.objdump, { args, signal, onLine });

  const needed = firstLlvmFor(target);
  const isOld = needed !== undefined && tools.version !== undefined && tools.version < needed;
  const unknown = instructions.filter(({ isa }) => /^(\.long|<unknown>)/.test(isa)).length;
  const isGarbled = unknown > (isOld ? 0 : MAX_UNKNOWN_SHARE * instructions.length);
  if (complaint === undefined && !isGarbled && (instructions.length > 0 || !isOld)) return instructions;

  const program = `${tools.objdump}${tools.version ? ` (LLVM ${tools.version})` : ""}`;
  if (!isOld && complaint !== undefined) {
    throw new DiagError("wrong_format", `${path}: ${program} cannot disassemble it: ${complaint}`);
  }
  const wanted = isOld ? `LLVM ${needed} or later` : "a newer LLVM";
  const message = `${path}: ${program} is too old for ${target ?? "its target"}, which needs ${wanted} (see --objdump)`;
  throw new DiagError("missing_program", message);
}

/** The source chain of each address, with a frame for every level of inlining. */
export async function symbolize(
  { file, path }: ProgramInput,
  addresses: readonly number[],
  symbolizer: string,
  signal: AbortSignal | undefined,
): Promise<Map<number, string>> {
  const lines: string[] = [];
  const complaint = await runTool(symbolizer, {
    args: [`--obj=${resolve(file)}`, "--inlines", "--functions=none", "--output-style=JSON"],
    input: addresses.map((address) => `0x${address.toString(16)}\n`).join(""),
    signal,
    onLine: (line) => lines.push(line),
  });
  if (complaint !== undefined) throw new DiagError("wrong_format", `${path}: ${symbolizer} failed: ${complaint}`);
  return new Map(
    lines.map((line) => {
      const { Address, Symbol: frames } = validate(symbolizedSchema, parseJson(line, symbolizer), symbolizer);
      const known = frames.filter(({ FileName }) => FileName !== "");
      const chain = known.map(({ FileName, Line }) => `${normalize(FileName)}:${Line || "?"}`);
      return [Number(Address), chain.join(FRAME_SEPARATOR)];
    }),
  );
}

/** Matching needs a branch's offset, which llvm-objdump replaces with a label where it knows one. */
function withBranchOffset(isa: string, firstWord: string): string {
  const mnemonic = /^(s_c?branch\w*)\s+[^\s\d-][^,]*$/.exec(isa)?.[1];
  return mnemonic ? `${mnemonic} ${Number.parseInt(firstWord.slice(-4), 16)}` : isa;
}
