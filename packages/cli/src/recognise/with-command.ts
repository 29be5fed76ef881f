import { inert, shellWords } from "@diag/terminal";
import type { Command } from "commander";
import type { Host } from "../host.ts";

/** Turns `diag PATH... [flags]` into the command that suits the paths. Any other arguments stay as they are. */
export async function withCommand(args: readonly string[], program: Command, host: Host): Promise<readonly string[]> {
  const leading = args[0] === "--debug" ? 1 : 0;
  const flagsAt = args.findIndex((arg, index) => index >= leading && arg.startsWith("-"));
  const paths = args.slice(leading, flagsAt === -1 ? undefined : flagsAt);
  const [first] = paths;
  if (first === undefined || first === "help" || program.commands.some((command) => command.name() === first))
    return args;
  // A bare word that names no file is a mistyped command, for which commander has suggestions.
  if (!/[./]/.test(first) && !(await import("node:fs")).existsSync(first)) return args;

  const command = await (await import("./choose-command.ts")).chooseCommand(paths, host.task);
  host.log(`Running: diag ${inert(shellWords(command))}`);
  return args.toSpliced(leading, paths.length, ...command);
}
