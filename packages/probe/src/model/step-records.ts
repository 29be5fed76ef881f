import type { Warning } from "@diag/calls";
import type { ProbeRecord } from "./record.ts";

export interface StoredRecord {
  readonly folder: string;
  readonly stem: string;
  readonly record: ProbeRecord;
}

export interface StepRecords {
  readonly records: StoredRecord[];
  readonly warnings: Warning[];
}
