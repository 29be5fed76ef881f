import { formatRanges } from "@diag/terminal";
import { formatFrame, userFrame } from "../model/frames.ts";
import type { Tables } from "../model/tables-schema.ts";

/** One of the four tables as text cells, for both the terminal and the page. */
export interface TableCells {
  readonly title: string;
  readonly headings: readonly string[];
  readonly rows: readonly { readonly cells: readonly string[]; readonly failed: boolean }[];
  /** The rows left out. */
  readonly omitted: number;
}

type Cell = string | number | boolean | null | undefined;

/** Of a table with more than `maxRows` rows, this keeps those that fail the check and then the last. */
export function tableCells({ groups, memberships, collectives, ncclcalls }: Tables, maxRows: number): TableCells[] {
  const table = <Row>(
    title: string,
    all: readonly Row[],
    columns: Record<string, (row: Row) => Cell>,
    fails = (_: Row): boolean => false,
  ): TableCells => {
    const kept = new Set(all.length > maxRows ? all.filter(fails).slice(0, maxRows) : all);
    for (const row of all.slice(-maxRows).reverse()) if (kept.size < maxRows) kept.add(row);
    const rows = all
      .filter((row) => kept.has(row))
      .map((row) => ({ cells: Object.values(columns).map((cell) => String(cell(row) ?? "")), failed: fails(row) }));
    return { title, headings: Object.keys(columns), rows, omitted: all.length - rows.length };
  };
  return [
    table("Groups", groups, { id: (row) => row.id, desc: (row) => row.desc, size: (row) => row.size }),
    table("Memberships", memberships, { group_id: (row) => row.group_id, global_rank: (row) => row.global_rank }),
    table(
      "Collectives",
      collectives,
      {
        id: (row) => row.id,
        group_id: (row) => row.group_id,
        pass_check: (row) => row.pass_check,
        collective_seq_id: (row) => row.collective_seq_id,
        p2p_seq_id: (row) => row.p2p_seq_id,
        record_id: (row) => row.record_id,
        pg_desc: (row) => row.pg_desc,
        collective_name: (row) => row.collective_name,
        input_sizes: (row) => JSON.stringify(row.input_sizes),
        output_sizes: (row) => JSON.stringify(row.output_sizes),
        expected_ranks: (row) => formatRanges(row.expected_ranks, 4),
        collective_state: (row) => row.collective_state,
        collective_frames: (row) => [userFrame(row.collective_frames) ?? []].flat().map(formatFrame).join(),
        input_numel: (row) => row.input_numel,
        output_numel: (row) => row.output_numel,
        missing_ranks: (row) => formatRanges(row.missing_ranks ?? [], 4),
        mismatch_collectives: (row) => formatRanges(Object.keys(row.mismatch_collectives ?? {}).map(Number), 4),
        type_of_mismatch: (row) => row.type_of_mismatch,
      },
      (row) => !row.pass_check,
    ),
    table(
      "NCCL Calls",
      ncclcalls,
      {
        id: (row) => row.id,
        collective_id: (row) => row.collective_id,
        group_id: (row) => row.group_id,
        global_rank: (row) => row.global_rank,
        traceback_id: (row) => row.traceback_id,
        collective_type: (row) => row.collective_type,
        sizes: (row) => JSON.stringify(row.sizes),
      },
      (row) => row.collective_id === null,
    ),
  ];
}
