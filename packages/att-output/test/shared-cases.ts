import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { scratchDir, sharedPath } from "@diag/testing";
import { readJson } from "./captures.ts";

export const casePath = (...parts) => sharedPath("att-output", "data", ...parts);

/** The real and synthetic cases, each with the options that its raw traces need. */
export function sharedCases(groups = ["raw-traces", "synthetic", "rocprofv3"]) {
  return groups.flatMap((group) =>
    readdirSync(casePath(group)).map((name) => {
      const path = (file) => casePath(group, name, file);
      const facts = existsSync(path("case.json")) ? readJson(path("case.json")) : { standard_elf: true };
      const codeIndex = path("code-index.json");
      const rawOptions = facts.standard_elf ? { loadBase: facts.load_base } : { codeIndex };
      return { name, path, facts, codeIndex, rawOptions, hasRaw: existsSync(path("raw")) };
    }),
  );
}

/** Unpacks the directory that rocprofv3 wrote for a case, until the running test ends. */
export function unpackViewerDir(...parts) {
  const dir = scratchDir();
  execFileSync("tar", ["-xzf", casePath(...parts, "ui_output.tar.gz"), "-C", dir]);
  return join(dir, readdirSync(dir)[0]);
}
