import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { scratchDir, sharedPath } from "@diag/testing";

export const casePath = (...parts) => sharedPath("att-output", "data", ...parts);

/** The real and synthetic cases, each with the code index that its raw traces need. */
export function sharedCases(groups = ["raw-traces", "synthetic", "rocprofv3"]) {
  return groups.flatMap((group) =>
    readdirSync(casePath(group)).map((name) => {
      const path = (file) => casePath(group, name, file);
      const codeIndex = path("code-index.json");
      return { name, path, codeIndex, hasRaw: existsSync(path("raw")) };
    }),
  );
}

/** Unpacks the directory that rocprofv3 wrote for a case, until the running test ends. */
export function unpackViewerDir(...parts) {
  const dir = scratchDir();
  execFileSync("tar", ["-xzf", casePath(...parts, "ui_output.tar.gz"), "-C", dir]);
  return join(dir, readdirSync(dir)[0]);
}
