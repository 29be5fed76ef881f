// With PC sampling, the `header` of code.json is an array that names further columns.

import { Cell, type CodeDocument, type CodeRow } from "../../model/code-index.ts";
import { isJsonArray, type JsonValue } from "../../model/json-value.ts";
import { STALL_REASONS } from "../../model/sampling.ts";

export interface RowSamples {
  readonly samples: number;
  readonly stallReasons?: Record<string, number>;
}

export function samplesOf({ fields }: CodeDocument, { kind, cells }: CodeRow): RowSamples {
  if (kind !== "instruction") return { samples: 0 };
  const header = fields.get("header");
  const named = (name: string): JsonValue | undefined =>
    isJsonArray(header) ? cells[header.indexOf(name)] : undefined;
  // Host-trap sampling knows nothing of issue, and counts its samples as hits.
  const samples = amountOf(named("PC_Issued")) + amountOf(named("PC_Stalled")) || amountOf(cells[Cell.hits]);
  const reasons = named("Stall_Reasons");
  if (!isJsonArray(reasons)) return { samples };
  // Some versions leave out the first.
  const names = reasons.length < STALL_REASONS.length ? STALL_REASONS.slice(1) : STALL_REASONS;
  const counted = reasons.map((amount, index) => [names[index]?.[1] ?? `reason_${index}`, amountOf(amount)] as const);
  return { samples, stallReasons: Object.fromEntries(counted.filter(([, amount]) => amount > 0)) };
}

function amountOf(cell: JsonValue | undefined): number {
  return typeof cell === "number" ? cell : 0;
}
