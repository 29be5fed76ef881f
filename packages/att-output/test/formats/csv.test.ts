import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { convertTrace, formatReport, renderReport, reportSchema, reportTrace } from "../../src/index.ts";
import { codeOf, codesOf, launchesOf, reportOf, straightWave, streamOf } from "../captures.ts";

const STATS = `"CodeObj","Vaddr","Instruction","Hitcount","Latency","Stall","Idle","Source"
2,5632,"; row_scale",0,0,0,0,"row_scale"
2,5632,"global_load_dword v2, v0, s[6:7]",96,400,16,9000,"a.hip:4"
2,5640,"s_waitcnt vmcnt(0)",96,4800,4800,0,"a.hip:5"
`;

function statsFile(text) {
  const path = join(scratchDir(), "stats_ui_output_agent_1_dispatch_3.csv");
  writeFileSync(path, text);
  return path;
}

test.for([STATS, `\ufeff${STATS.replaceAll("\n", "\r\n")}`])("a stats CSV is ranked by latency (%#)", async (text) => {
  const report = reportSchema.parse(await reportTrace(statsFile(text), { kernel: "row_scale", pictures: true }));
  expect(report.runs[0]).toMatchObject({
    kernels: ["row_scale"],
    verdict: { bound: "undecided" },
    instructions: [{ isa: "s_waitcnt vmcnt(0)", hits: 96, latency: 4800 }, { idle: 9000 }],
  });
  for (const present of [formatReport, renderReport]) expect(present(report)).toContain("4,800");
});

test("a cut stats CSV is named, and convert refuses a whole one", async () => {
  await expect(reportTrace(statsFile(STATS.slice(0, -20)))).rejects.toThrow(/dispatch_3\.csv: /);
  await expect(convertTrace(statsFile(STATS), { out: scratchDir() })).rejects.toThrow(/holds no waves/);
});

test("counters beside a trace are used if their dispatch and kernel are its own", async () => {
  const code = codeOf(["ds_read_b32 v1, v0", ...Array(60).fill("s_nop 0")]);
  const waves = [0, 1, 2, 3].map((simd) => straightWave(code, { 1: 900 }, { simd }));
  const dir = join(scratchDir(), "capture");
  mkdirSync(dir);
  streamOf(code, [launchesOf(waves), ...waves], { dir });
  const rows = [
    "Dispatch_Id,Kernel_Name,Grid_Size,Workgroup_Size,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp",
    "1,kernel,512,256,SQ_LDS_BANK_CONFLICT,30.0,1000,3500",
    "1,kernel,512,256,SQ_LDS_IDX_ACTIVE,1.0e+02,1000,3500",
    "1,another,64,64,SQ_LDS_BANK_CONFLICT,7,0,1",
    "2,kernel,64,64,SQ_LDS_BANK_CONFLICT,7,0,1",
  ];
  writeFileSync(join(dir, "7_counter_collection.csv"), rows.join("\n"));
  writeFileSync(join(dir, "7_kernel_trace.csv"), 'Dispatch_Id\n"');
  const run = await reportOf(dir);
  expect(run.launch).toMatchObject({ nanoseconds: 2500, gridSize: 512, workgroupSize: 256 });
  expect(run.verdict.advice.join()).toContain("Bank conflicts take 30% of its cycles: pad");
  expect(codesOf(run)).toContain("csv_unused");
});

test("PC samples give a run for each dispatch", async () => {
  const rows = (times, dispatch, isa) => Array(times).fill(`1,65535,${dispatch},"${isa}","k.hip:4",1`);
  const lines = [
    '"Sample_Timestamp","Exec_Mask","Dispatch_Id","Instruction","Instruction_Comment","Correlation_Id"',
    ...rows(30, 1, "v_add_f32_e32 v0, v0, v0"),
    ...rows(270, 1, "s_waitcnt vmcnt(0)"),
    ...rows(5, 2, "s_barrier"),
  ];
  const dir = scratchDir();
  writeFileSync(join(dir, "7_pc_sampling_host_trap.csv"), lines.join("\n"));
  expect((await reportTrace(dir)).runs).toMatchObject([
    { verdict: { bound: "memory" }, instructions: [{ isa: "s_waitcnt vmcnt(0)", samples: 270 }, { samples: 30 }] },
    { verdict: { bound: "undecided" }, cost: { samples: 5 } },
  ]);
});

const STOCHASTIC =
  "Sample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,Instruction_Comment,Correlation_Id,Wave_Issued_Instruction,Instruction_Type,Stall_Reason,Wave_Count";
const sample = (dispatch, isa, issued, reason) =>
  `1,255,${dispatch},"${isa}","k.hip:4",1,${issued},X,ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_${reason},4`;
// As `rocpd convert` spells the columns.
const KERNEL_TRACE =
  "Guid,Kind,Agent_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp,Lds_Block_Size,Workgroup_Size_X,Workgroup_Size_Y,Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y,Grid_Size_Z";
const launch = (dispatch, name) =>
  `g,KERNEL_DISPATCH,Agent 1,${dispatch},"${name}",91678314002982197,91678314002983198,512,64,2,1,1024,8,2`;

test.for([
  ["ARBITER_WIN_EX_STALL", 0, "memory_pipe", { pipe_stalled: 300 }],
  ["ALU_DEPENDENCY", 0, "issue", { alu_dependency: 300 }],
])("loads that are sampled in %s", async ([reason, issued, finding, stallReasons]) => {
  const load = "global_load_dword v2, v[2:3], off";
  const rows = [...Array(300).fill(sample(1, load, issued, reason)), sample(1, load, 1, "OTHER_WAIT")];
  const run = await reportOf(statsFile([STOCHASTIC, ...rows].join("\n")));
  expect([run.verdict.finding, run.instructions[0].stallReasons]).toEqual([finding, stallReasons]);
});

test("the samples of short dispatches are summed, by kernel where a kernel trace names them", async () => {
  const dir = scratchDir();
  const ids = [...Array(400).keys()];
  const rows = ids.map((id) => sample(id, id % 2 ? "s_barrier" : "s_waitcnt vmcnt(0)", 0, "WAITCNT"));
  writeFileSync(join(dir, "7_pc_sampling_stochastic.csv"), [STOCHASTIC, ...rows].join("\n"));
  expect((await reportTrace(dir)).runs).toMatchObject([
    { cost: { samples: 400 }, warnings: [{ code: "several_kernels" }] },
  ]);
  const launches = ids.map((id) => launch(id, id % 2 ? "sync(int, int)" : "copy"));
  writeFileSync(join(dir, "7_kernel_trace.csv"), [KERNEL_TRACE, ...launches].join("\n"));
  expect((await reportTrace(dir)).runs).toMatchObject([
    { kernels: ["copy"], verdict: { bound: "memory" } },
    { kernels: ["sync(int, int)"], verdict: { bound: "barrier" } },
  ]);
  expect((await reportTrace(dir, { kernel: "sync" })).runs).toHaveLength(1);
  writeFileSync(join(dir, "7_kernel_trace.csv"), ["Kernels", KERNEL_TRACE, ...launches].join("\n"));
  expect((await reportTrace(dir)).runs.flatMap(codesOf)).toContain("csv_unused");
});

test.for([",", ";"])("a kernel trace with %s gives the launch", async (separator) => {
  const code = codeOf(["s_nop 0"]);
  const waves = [straightWave(code, {})];
  const dir = scratchDir();
  streamOf(code, [launchesOf(waves), ...waves], { dir });
  const text = [KERNEL_TRACE, launch(1, "kernel")].join("\r\n").replaceAll(",", separator);
  writeFileSync(join(dir, "7_kernel_trace.csv"), text);
  const expected = { nanoseconds: 1001, gridSize: 16_384, workgroupSize: 128, ldsBytes: 512, counters: {} };
  expect((await reportOf(dir)).launch).toEqual(expected);
});
