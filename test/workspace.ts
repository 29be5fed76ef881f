import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const PACKAGES = readdirSync(join(ROOT, "packages")).sort();

/** Each library, and its command in the CLI. */
export const TOOL_OF = {
  "flight-recorder": "flight",
  "tensor-compare": "tensor",
  "att-output": "att",
  "bench-runner": "bench",
  probe: "probe",
};
export const LIBRARIES = Object.keys(TOOL_OF);

export const manifestOf = (name) => JSON.parse(readFileSync(join(ROOT, "packages", name, "package.json"), "utf8"));
