// The package's main entry would load zod at every start.
import { isDiagError } from "@diag/calls/error";
import { inert } from "@diag/terminal";
import { CommanderError } from "commander";
import { type Host, Interrupted } from "./host.ts";

/** Says in one line why a command failed, and gives the exit code. */
export function reportFailure(error: unknown, host: Host, debug: boolean): number {
  // Commander has already printed the help, or what is wrong with the arguments.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;

  const { reason } = host.task.signal;
  if (reason instanceof Interrupted) {
    host.log("diag: interrupted");
    return reason.exitCode;
  }
  const message = inert(error instanceof Error ? error.message : String(error));
  host.log(isDiagError(error) ? `diag: ${message}` : `diag: unexpected error: ${message} (--debug shows where)`);
  if (debug) host.log(process.getBuiltinModule("node:util").inspect(error));
  return 2;
}
