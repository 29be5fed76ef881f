import { at } from "@diag/stats";
import { type CodeIndex, NO_PC } from "../../model/code-index.ts";
import type { Int64 } from "../../model/int64.ts";
import type { Batch } from "../../model/records.ts";
import type { Wave } from "../../model/wave.ts";

/** A batch as a line of a record stream, or the empty string for one with no rows. */
export function recordLine(batch: Batch, code: CodeIndex): string {
  if (batch.kind === "rows" && batch.table.length === 0) return "";
  return `${JSON.stringify(toRecord(batch, code))}\n`;
}

function toRecord(batch: Batch, code: CodeIndex): object {
  switch (batch.kind) {
    case "engine":
      return { t: "se", se: batch.se };
    case "gfxip":
      return { t: "gfxip", value: batch.gfxip };
    case "frequency":
      return { t: "rt_frequency", value: batch.hertz };
    case "warning":
      return { t: "warning", ...batch.warning };
    case "wave":
      return waveRecord(batch.wave, code);
    case "rows":
      return {
        t: batch.of,
        rows: Array.from({ length: batch.table.length }, (_, row) => batch.table.row(row).map(toJson)),
      };
  }
}

function waveRecord(wave: Wave, code: CodeIndex): object {
  const { cu, simd, slot, contexts, begin, end, dispatcher, workgroupId, clusterId } = wave.header;
  return {
    ...{ t: "wave", cu, simd, wave_id: slot, contexts, begin_time: begin, end_time: end },
    ...{ dispatcher, workgroup_id: workgroupId, cluster_id: clusterId },
    timeline: Array.from({ length: wave.stateCount }, (_, index) => [wave.state[index], wave.stateCycles[index]]),
    instructions: Array.from({ length: wave.length }, (_, index) => {
      const { codeObjectId, address } = code.rows[at(wave.row, index)]?.pc ?? NO_PC;
      return [
        wave.time[index],
        wave.category[index],
        wave.stall[index],
        wave.duration[index],
        toJson(codeObjectId),
        toJson(address),
      ];
    }),
  };
}

function toJson(value: Int64): number | string {
  return typeof value === "bigint" ? String(value) : value;
}
