import { expect, test } from "vitest";
import { formatReport, reportTrace } from "../../src/index.ts";
import { codeOf, reportOf, straightWave, streamOf } from "../captures.ts";

const ADD = "v_add_f32_e32 v0, v0, v0";

function traceOf(listing) {
  const code = codeOf(listing);
  return streamOf(code, [straightWave(code)]);
}

test("the text of a report looks at each instruction's source a few times, not once for each source line", async () => {
  const report = await reportTrace(traceOf(Array(1000).fill(ADD)));
  let looks = 0;
  for (const instruction of report.runs[0].instructions) {
    const { source } = instruction;
    Object.defineProperty(instruction, "source", { get: () => ++looks && source });
  }
  formatReport(report);
  expect(looks).toBeLessThan(5000);
});

test("loops nested thousands deep each hold their own two instructions", async () => {
  const depth = 3000;
  const branches = Array.from({ length: depth }, (_, at) => `s_cbranch_scc1 ${65_534 - 2 * at}`);
  const { loops } = await reportOf(traceOf([...Array(depth).fill(ADD), ...branches]));
  expect(loops.filter(({ hits }) => hits === 2)).toHaveLength(depth);
  expect(loops.find(({ line }) => line === 2)).toMatchObject({ parent: 1, lastLine: 2 * depth - 1 });
});

test("an abort after the last wave was measured still stops the report", async () => {
  const controller = new AbortController();
  const onProgress = ({ label }) => label === "Finding hidden latency" && setImmediate(() => controller.abort());
  const report = reportTrace(traceOf(Array(30_000).fill(ADD)), { signal: controller.signal, onProgress });
  await expect(report).rejects.toMatchObject({ name: "AbortError" });
});
