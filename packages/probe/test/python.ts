import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { programPath, scratchDir } from "@diag/testing";
import { pythonWriterSource } from "../src/index.ts";

export function folderWithWriter() {
  const cwd = scratchDir();
  writeFileSync(join(cwd, "diag_probe.py"), pythonWriterSource());
  return cwd;
}

/** Runs Python with the writer imported, and gives the run that it wrote and the JSON that it printed. */
export async function python(part, code, ...args) {
  const cwd = folderWithWriter();
  const script = `import json, os, sys\nfrom diag_probe import Probe, ProbeData\n${code}`;
  const { stdout } = await promisify(execFile)(programPath(part), ["-c", script, ...args], { cwd });
  return { run: join(cwd, "run"), printed: JSON.parse(stdout || "null") };
}

export const logValues = ({ keys }) => Object.fromEntries(keys.map(({ key, logValue }) => [key, logValue]));
