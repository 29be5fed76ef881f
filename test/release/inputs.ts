import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeOf, fixture } from "../../packages/att-output/test/captures.ts";
import { ROOT } from "../workspace.ts";

const TEXTS = {
  "handler.mjs": 'export default { links: [{ path: "/queues", label: await "Queues" }] };',
  "dims.yaml": "overrides: [{ match: hidden, side: target, dims: 's[cp] width # tp:replicated' }]",
  "capture/1_2_shader_engine_0_1.att": "trace",
  "capture/code.json": JSON.stringify(codeOf(["v_nop", "s_endpgm"])),
  "python-suite/total.py": "def run():\n    return sum(range(1000))\n",
  "train.py": `import numpy
from diag_probe import Probe, ProbeData

probe = Probe("run", interval=1)
probe.register({"picture": ProbeData(numpy.arange(192, dtype="uint8").reshape(8, 8, 3), is_image=True)})
probe.end_step(0)
probe.close()
`,
};

/** Fills `folder` with what fixtures/use-libraries.cjs reads. */
export function prepareInputs(folder) {
  const at = (...path) => join(folder, ...path);
  cpSync(join(ROOT, "packages/cli/assets/demo"), folder, { recursive: true });
  for (const [name, text] of Object.entries(TEXTS)) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), text);
  }
  for (const name of ["dumps", "large-dumps"])
    cpSync(join(ROOT, "packages/flight-recorder/test/fixtures/bundle-v1/dumps"), at(name), { recursive: true });
  // Enough for threads.
  for (const name of readdirSync(at("large-dumps"))) appendFileSync(at("large-dumps", name), " ".repeat(4e6));
  execFileSync("tar", ["-czf", "flight.tar.gz", "flight"], { cwd: folder });
  execFileSync("python3", ["-m", "zipfile", "--create", "flight.zip", "flight"], { cwd: folder });
  mkdirSync(at("decoder"));
  const decoder = at("decoder/librocprof-trace-decoder.so");
  execFileSync("cc", ["-shared", "-fPIC", "-DMODERN", fixture("stand-in-decoder.c"), "-o", decoder]);
}
