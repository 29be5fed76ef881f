import type { TaskOptions } from "@diag/calls";
import * as z from "zod";
import { choiceShape, type RunChoice, taskShape } from "../input-options.ts";

/** How to read a folder of raw traces, a record stream or a viewer directory, and which of its runs. */
export interface InputOptions extends RunChoice, TaskOptions {
  /**
   * A `code.json` to use instead of disassembling. Its addresses are used as they stand.
   * Default for a record stream: the `code-index.json` beside it.
   */
  readonly codeIndex?: string | undefined;
  /** ELF files to disassemble. Default: the `.out`, `.co` and `.hsaco` files beside the raw traces. */
  readonly codeObjects?: readonly string[] | undefined;
  /** Where the code object was loaded, for a trace without rocprofv3's markers. It moves only ELF files. */
  readonly loadBase?: number | bigint | undefined;
  /** The `llvm-objdump` to use. Default: the first new enough on PATH or in a ROCm install. */
  readonly objdump?: string | undefined;
  /** `"amd"` decodes raw traces with your own copy of AMD's library. Default: `"builtin"`. */
  readonly decoder?: "builtin" | "amd" | undefined;
  /** AMD's library, or its folder. Naming one implies `decoder: "amd"`. Default: searched for. */
  readonly decoderLibrary?: string | undefined;
}

export const pathSchema = z.string().min(1);

export const inputShape = {
  ...taskShape,
  ...choiceShape,
  codeIndex: pathSchema.optional(),
  codeObjects: z.array(pathSchema).optional(),
  loadBase: z.union([z.int().min(0), z.uint64()]).optional(),
  objdump: pathSchema.optional(),
  decoder: z.enum(["builtin", "amd"]).optional(),
  decoderLibrary: pathSchema.optional(),
};
