import { readFileSync } from "node:fs";
import { describeWith, sharedPath } from "@diag/testing";
import { expect, test } from "vitest";
import {
  entryListSchema,
  formatEntries,
  formatTables,
  listEntries,
  tablesSchema,
  tabulateDumps,
} from "../../src/index.ts";
import { fixture, makeJob, stragglerJob } from "../support/dumps.ts";

test("a collective that a member never issued fails the check", async () => {
  const tables = tablesSchema.parse(await tabulateDumps(stragglerJob(3, 1)));
  expect(tables.groups).toEqual([{ id: "0", desc: "default_pg", size: 3 }]);
  expect(tables.collectives.map((row) => [row.pass_check, row.missing_ranks])).toEqual([
    [true, null],
    [true, null],
    [false, [1]],
  ]);
  expect(tables.ncclcalls.map((row) => row.collective_id)).toEqual([0, 0, 0, 1, 1, 1, null, null]);
});

test("a mismatch lists the minority against the majority's call", async () => {
  const tables = await tabulateDumps(fixture("pytorch-2.14/op_mismatch"));
  const row = tables.collectives.at(-1);
  expect(row).toMatchObject({ collective_name: "gloo:all_reduce", type_of_mismatch: "COLLECTIVE_TYPE_MISMATCH" });
  expect(Object.entries(row.mismatch_collectives)).toMatchObject([["0", { collective_name: "gloo:barrier" }]]);
  expect(formatTables(tables).match(/^--- .* ---$/gm)).toEqual([
    "--- Groups ---",
    "--- Memberships ---",
    "--- Collectives ---",
    "--- NCCL Calls ---",
  ]);
});

test("a send and its receive are one row", async () => {
  const dumps = makeJob([
    [{ op: "send 0->1", p2p_seq_id: 1 }],
    [
      { op: "recv 1<-0", p2p_seq_id: 1 },
      { op: "recv 1<-0", p2p_seq_id: 2, done: false },
    ],
  ]);
  expect((await tabulateDumps(dumps)).collectives).toMatchObject([
    { pass_check: true, expected_ranks: [0, 1] },
    { pass_check: false, missing_ranks: [0] },
  ]);
});

test("entries are listed in a column for each chosen rank", async () => {
  const list = entryListSchema.parse(
    await listEntries(fixture("pytorch-2.14/tp_dp_hang"), { ranks: [2, 3], groups: ["tp"] }),
  );
  expect(list.ranks.map(({ rank, entries }) => [rank, entries.length])).toEqual([
    [2, 4],
    [3, 3],
  ]);
  const text = formatEntries(list, { stacks: true });
  expect(text).toMatch(/^Rank 2 +Rank 3\n/);
  expect(text).toContain("sync_grads (job.py:");
});

test("a filter that matches nothing is an error", () =>
  expect(listEntries(stragglerJob(2, 0), { groups: ["tp"] })).rejects.toMatchObject({ code: "invalid_option" }));

describeWith(["shared"], "beside torchfrtrace", () => {
  test.each(["healthy", "healthy_all_ops", "tp_dp_healthy"])("the tables of %s agree", async (name) => {
    const folder = sharedPath("flight-recorder", "dumps", name);
    const theirs = JSON.parse(readFileSync(`${folder}/torchfrtrace-tables.json`, "utf8"));
    const outline = ({ groups, memberships, collectives, ncclcalls }) => ({
      counts: [groups.length, memberships.length, ncclcalls.length],
      rows: collectives
        .map((row) =>
          JSON.stringify([
            row.pg_desc,
            row.collective_seq_id,
            row.collective_name,
            row.input_sizes,
            row.expected_ranks,
            row.pass_check,
          ]),
        )
        .sort(),
    });
    expect(outline(await tabulateDumps(`${folder}/pickle`))).toEqual(outline(theirs));
  });
});
