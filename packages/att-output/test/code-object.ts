import { execFileSync } from "node:child_process";
import { programPath } from "@diag/testing";
import { fixture } from "./captures.ts";

/** Compiles an OpenCL kernel into a code object with debug lines at `path`, which it returns. */
export function buildCodeObject(path, { source = fixture("scale.cl"), target = "gfx1200" } = {}) {
  const flags = `--no-default-config -x cl -target amdgcn-amd-amdhsa -mcpu=${target} -nogpulib -O2 -g`.split(" ");
  execFileSync(programPath("clang"), [...flags, source, "-o", path]);
  return path;
}
