import { embedFile } from "@diag/assets/node";
import { textOf } from "@diag/io";
import { diskSource, placeFile } from "@diag/io/node";
import type { Command, Language, Script } from "../../../model/plugins.ts";
import { rehearse } from "./rehearse.ts";

// The ways in which a file asks whether it is the program, as Python's `__main__` block does.
const MAIN_BLOCK = /\b(require\.main|import\.meta\.main|module\.parent)\b|\bprocess\.argv\[1\]/;

function driverCommand({ interpreter, interpreterArgs, file, args }: Script, ...words: string[]): Command {
  const driver = placeFile(embedFile("../../../../assets/javascript-driver.mjs", import.meta.url));
  return { argv: [interpreter, ...interpreterArgs, driver, ...words, file, ...args] };
}

export const javascript: Language = {
  name: "javascript",
  extensions: [".js", ".mjs", ".cjs"],
  interpreterPattern: /node|bun/i,
  async command(script, context) {
    const workShare = MAIN_BLOCK.test(textOf(diskSource(script.file)))
      ? undefined
      : await rehearse((result) => driverCommand(script, "rehearse", result), context);
    if (workShare !== undefined) return { ...driverCommand(script, "call"), workShare };
    return { argv: [script.interpreter, ...script.interpreterArgs, script.file, ...script.args] };
  },
  async timingCommand(script, resultPath, minSeconds) {
    return driverCommand(script, "time", resultPath, String(minSeconds));
  },
};
