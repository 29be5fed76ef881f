import { DiagError } from "@diag/calls";
import { findProgram } from "@diag/io/node";

/** Refuses early, before any time is spent on measuring. */
export function requireProgram(name: string, purpose: string, debianPackage: string): void {
  if (findProgram(name) !== undefined) return;
  throw new DiagError(
    "missing_program",
    `${name}: not on PATH, and ${purpose} needs it (on Debian: apt-get install ${debianPackage})`,
  );
}
