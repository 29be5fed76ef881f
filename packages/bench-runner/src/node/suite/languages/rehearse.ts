import { existsSync } from "node:fs";
import { join } from "node:path";
import { textOf } from "@diag/io";
import { diskSource, withScratchFolder } from "@diag/io/node";
import type { Command, PluginContext } from "../../../model/plugins.ts";

/**
 * Runs a driver's unmeasured rehearsal. Where the file as a program would not do the work of its `run()`, this gives
 * the share of the process that one call of it takes.
 */
export function rehearse(
  command: (resultPath: string) => Command,
  context: PluginContext,
): Promise<number | undefined> {
  return withScratchFolder(
    "",
    async (folder) => {
      const resultPath = join(folder, "share");
      await context.run(command(resultPath));
      return existsSync(resultPath) ? Number(textOf(diskSource(resultPath))) : undefined;
    },
    context.scratchDir,
  );
}
