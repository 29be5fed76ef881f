import { execFileSync } from "node:child_process";
import { existsSync, globSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { programPath } from "../../packages/testing/src/index.ts";
import { ROOT } from "../workspace.ts";
import { run } from "./project.ts";

const folder = mkdtempSync(join(tmpdir(), "diag-wheel-"));
// Neither Node nor the venv is on this PATH.
const bare = (program, ...args) =>
  execFileSync(program, args, { cwd: folder, env: { PATH: folder, XDG_CACHE_HOME: folder }, encoding: "utf8" });

beforeAll(() => {
  run(["python3", join(ROOT, "scripts/wheel.py"), "--out", folder], ROOT);
  // The dumper needs the user's own PyTorch.
  run([programPath("torch"), "-m", "venv", "--system-site-packages", "--without-pip", "venv"], folder);
  bare("venv/bin/python", "-m", "pip", "install", "--no-index", ...globSync("*.whl", { cwd: folder }));
});
afterAll(() => rmSync(folder, { recursive: true }));

test("the wheel's diag runs the demo, and has koffi", () => {
  expect(bare("venv/bin/diag", "demo")).toContain("$ diag probe export");
  expect(existsSync(join(folder, "diag-demo/index.html"))).toBe(true);
  const { results } = JSON.parse(bare("venv/bin/diag", "bench", "exec", "--runs", "2", "--json", "/bin/true"));
  expect(results[0].peakRssBytes).toBeGreaterThan(0);
});

test("its Python modules find that diag", () => {
  const script = `
import re, subprocess, warnings, torch, diag_dump, diag_probe
print(diag_dump.__file__, diag_probe.__file__)
model = torch.nn.Linear(4, 4)
print("compared:", diag_dump.compare(model, model, torch.ones(2, 4))["exitCode"])

with warnings.catch_warnings(record=True) as caught:
    probe = diag_probe.Probe("run", interval=1, max_disk_bytes=1000)
    for step in range(2):
        probe.register({"picture": diag_probe.ProbeData(torch.rand(8, 8, 3), is_image=True)})
        probe.end_step(step)
    probe.close()
advice = re.search("\`(.*)\`", str(caught[0].message))[1]
subprocess.run(f"{advice} run", shell=True, check=True)`;
  const output = bare("venv/bin/python", "-c", script);
  expect(output).toMatch(/venv\S+diag_dump.py \S+venv\S+diag_probe.py/);
  expect(output).toContain("compared: 0");
  expect(globSync("run/**/*.{jpg,png,webp}", { cwd: folder })).toHaveLength(1);
});
