import { join } from "node:path";
import { embedFile } from "@diag/assets/node";
import { placeFile } from "@diag/io/node";
import type { Command, Language, PluginContext, Script } from "../../../model/plugins.ts";
import { rehearse } from "./rehearse.ts";

function driverCommand(script: Script, context: PluginContext, ...args: string[]): Command {
  const driver = placeFile(embedFile("../../../../assets/python_driver.py", import.meta.url));
  return {
    argv: [script.interpreter, ...script.interpreterArgs, driver, join(context.scratchDir, "bytecode"), ...args],
    // A random hash seed alone moves instruction counts by about 0.07%.
    env: { PYTHONHASHSEED: "0" },
  };
}

export const python: Language = {
  name: "python",
  extensions: [".py"],
  interpreterPattern: /python|pypy/i,
  async command(script, context) {
    const words = [script.file, ...script.args];
    // The rehearsal also compiles the benchmark and all that it imports.
    const workShare = await rehearse((result) => driverCommand(script, context, "rehearse", result, ...words), context);
    return { ...driverCommand(script, context, workShare === undefined ? "script" : "call", ...words), workShare };
  },
  async timingCommand(script, resultPath, minSeconds, context) {
    return driverCommand(script, context, "time", resultPath, String(minSeconds), script.file, ...script.args);
  },
  async binaries(script, context) {
    const { stdout } = await context.run(driverCommand(script, context, "binaries"), { keepStdout: true });
    return stdout.trim().split("\n");
  },
};
