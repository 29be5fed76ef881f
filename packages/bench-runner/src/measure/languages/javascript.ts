import { assetPath } from "@diag/assets/node";
import type { Language } from "../../model/plugins.ts";

export const javascript: Language = {
  name: "javascript",
  extensions: [".js", ".mjs", ".cjs"],
  interpreterPattern: /node|bun/i,
  async command({ interpreter, interpreterArgs, file, args }) {
    return { argv: [interpreter, ...interpreterArgs, file, ...args] };
  },
  async timingCommand({ interpreter, interpreterArgs, file, args }, resultPath, minSeconds) {
    const driver = assetPath("bench-runner/javascript-driver.mjs");
    return { argv: [interpreter, ...interpreterArgs, driver, resultPath, String(minSeconds), file, ...args] };
  },
};
