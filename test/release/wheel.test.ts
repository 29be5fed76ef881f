import { execFileSync } from "node:child_process";
import { existsSync, globSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../workspace.ts";
import { run } from "./project.ts";

test("the wheel runs the demo in a fresh venv with no Node on PATH, and brings the Python modules", () => {
  const folder = mkdtempSync(join(tmpdir(), "diag-wheel-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const inVenv = (program, ...args) =>
    execFileSync(join(folder, "venv/bin", program), args, {
      cwd: folder,
      env: { PATH: join(folder, "venv/bin") },
      encoding: "utf8",
    });
  run(["python3", join(ROOT, "scripts/wheel.py"), "--out", folder], ROOT);
  // The dumper needs the user's own PyTorch.
  run(["python3", "-m", "venv", "--system-site-packages", "venv"], folder);
  inVenv("pip", "install", "--no-index", ...globSync("*.whl", { cwd: folder }));
  expect(inVenv("diag", "demo")).toContain("$ diag probe export");
  expect(existsSync(join(folder, "diag-demo/index.html"))).toBe(true);
  expect(inVenv("python", "-c", "import diag_dump, diag_probe; print(diag_dump.__file__)")).toContain(folder);
});
