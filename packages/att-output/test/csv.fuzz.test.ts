import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describeWith, fuzzReader, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { formatReport, memoryFolder, reportSchema, reportTrace } from "../src/core.ts";
import { parseElf } from "../src/formats/code/elf.ts";
import { needsOf } from "../src/formats/code/metadata.ts";
import { buildCodeObject } from "./code-object.ts";

const lines = (...all) => `${all.join("\n")}\n`;
const STATS = lines(
  "CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle,Source",
  "2,0,; k,0,0,0,0,k",
  '2,4,"global_load_dword v0, v0, off",4,16,0,0,k.hip:1',
  "2,12,s_waitcnt vmcnt(0),4,900,880,0,k.hip:2",
  "2,16,s_endpgm,4,16,0,4,k.hip:3",
);
const SAMPLES = lines(
  "Sample_Timestamp,Dispatch_Id,Instruction,Instruction_Comment,Wave_Issued_Instruction,Stall_Reason",
  '1,1,"v_add_f32_e32 v0, v0, v0",k.hip:1,1,ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_OTHER_WAIT',
  "2,1,s_waitcnt vmcnt(0),k.hip:2,0,ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_WAITCNT",
  "3,2,s_endpgm,k.hip:3,0,ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_BARRIER_WAIT",
);
const DISPATCHES = lines(
  "Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp,LDS_Block_Size,Workgroup_Size_X,Grid_Size_X,Counter_Name,Counter_Value",
  "1,k,100,900,512,64,4096,SQ_WAVES,64",
  "2,k,1000,1900,512,64,4096,SQ_WAVES,64",
);

test.each([
  ["stats_1.csv", STATS, {}],
  ["7_pc_sampling_stochastic.csv", SAMPLES, {}],
  ["7_kernel_trace.csv", DISPATCHES, { "7_pc_sampling_stochastic.csv": SAMPLES }],
])("a damaged %s gives a sound report or a clear error", (name, sample, others) =>
  fuzzReader(sample, async (bytes) => {
    const report = await reportTrace(memoryFolder("trace", { ...others, [name]: bytes }));
    const text = formatReport(reportSchema.parse(JSON.parse(JSON.stringify(report))));
    // A warning quotes the CSV library's own words.
    expect(text.replace(/^warning: .*/gm, "")).not.toMatch(/NaN|undefined/);
  }),
);

describeWith(["clang"], "compiled files", () => {
  test("a damaged note of metadata gives a kernel's needs or nothing", () => {
    const elf = parseElf(readFileSync(buildCodeObject(join(scratchDir(), "k.out"), { target: "gfx950" })), "k.out");
    const needsIn = (note) => needsOf({ ...elf, sections: new Map([[".note", note]]) }, "scale");
    expect(needsIn(elf.sections.get(".note"))).toMatchObject({ lanes: 64 });
    return fuzzReader(elf.sections.get(".note"), (note) => expect(needsIn(note)?.lanes ?? 1).toBeGreaterThan(0));
  });
});
