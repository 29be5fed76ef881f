import { describeWith, programPath, scratchDir } from "@diag/testing";
import { expect, test } from "vitest";
import { isKnownKind, isWrongKind, scoreFaults } from "../../bench/score-faults.ts";
import { compareDumps } from "../../src/index.ts";
import { noise, scatter, tensorOf, vector, writeDumps } from "../write-dumps.ts";

const SHAPE = [16, 32];
const diagnose = async (...args) => (await compareDumps(...args)).firstDivergent?.diagnosis;
const inHead = (channel, at) => channel - (channel % 8) + at(channel % 8);

test.each([
  [
    { kind: "scale", factor: expect.closeTo(0.354, 2), hint: expect.stringContaining("square root of 8") },
    (t, c) => noise(t, c) / Math.sqrt(8),
  ],
  [{ kind: "offset", offset: expect.closeTo(30, 1) }, (t, c) => noise(t, c) + 30],
  [{ kind: "sign" }, (t, c) => -noise(t, c)],
  [
    { kind: "zeroed", tokens: [[2, 4]], channels: [[8, 31]], count: 72 },
    (t, c) => (t >= 2 && t <= 4 && c >= 8 ? 0 : noise(t, c)),
  ],
  [{ kind: "token_shift", shift: -5, wraps: true }, (t, c) => noise((t + 5) % 16, c)],
  [{ kind: "token_shift", shift: 2, wraps: false }, (t, c) => noise(t - 2, c)],
  [{ kind: "bad_tokens", tokens: [3, 9] }, (t, c) => noise(t === 3 || t === 9 ? t + 50 : t, c)],
  [{ kind: "transposed", axes: [0, 1] }, (t, c) => noise((t * 32 + c) % 16, Math.floor((t * 32 + c) / 16))],
  [
    { kind: "channels_permuted", pattern: "halves_swapped", blockSize: 8 },
    (t, c) =>
      noise(
        t,
        inHead(c, (at) => (at + 4) % 8),
      ),
  ],
  [
    { kind: "channels_permuted", pattern: "interleaved", blockSize: 8 },
    (t, c) =>
      noise(
        t,
        inHead(c, (at) => [0, 4, 1, 5, 2, 6, 3, 7][at]),
      ),
  ],
  [
    { kind: "channels_permuted", pattern: "heads_reordered", order: [2, 0, 1, 3] },
    (t, c) => noise(t, [2, 0, 1, 3][c >> 3] * 8 + (c % 8)),
  ],
  [
    { kind: "non_finite", side: "target", value: "-Infinity", coord: [4, 1] },
    (t, c) => (t === 4 && c === 1 ? -Infinity : 2 * noise(t, c)),
  ],
  [
    { kind: "unexplained", concentration: { channels: [[7, 7]] } },
    (t, c) => noise(t, c) + (c === 7 ? 3 * noise(t) : 0),
  ],
  [{ kind: "channel_offset" }, (t, c) => noise(t, c) + (c === 7 ? 3 : 0)],
  [{ kind: "channel_scale" }, (t, c) => noise(t, c) * (1 + c / 32)],
  [{ kind: "token_scale" }, (t, c) => noise(t, c) * (1 + t / 16)],
  [
    { kind: "bad_tokens", positions: [4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] },
    (t, c) => noise(t < 4 ? t : t + 50, c),
  ],
  [{ kind: "uncorrelated" }, scatter],
  [{ kind: "rows_permuted", pattern: "reversed" }, (t, c) => noise(15 - t, c)],
  [{ kind: "unexplained" }, (t, c) => 2 * noise(t, c) + 0.2 * noise(c, t, 1)],
  [{ kind: "unexplained" }, (t, c) => noise(t < 9 ? t + 50 : t, c)],
])("under bfloat16 rounding: %j", async (expected, valueAt) => {
  expect(await diagnose({ x: tensorOf(SHAPE, noise) }, { x: tensorOf(SHAPE, valueAt, "bfloat16") })).toMatchObject(
    expected,
  );
});

test("a transpose is found behind a shape mismatch, and an offset in integers", async () => {
  expect(await diagnose({ x: tensorOf([3, 5], noise) }, { x: tensorOf([5, 3], (a, b) => noise(b, a)) })).toMatchObject({
    kind: "transposed",
    errorAfter: 0,
  });
  expect(
    await diagnose({ x: vector([0, 1, 2, 3, 0, 1], "int64") }, { x: vector([1, 2, 3, 4, 1, 2], "int64") }),
  ).toMatchObject({ kind: "offset", offset: 1 });
});

test.each([
  [
    { kind: "shards_swapped", axisRanks: [0, 1, 2], foundOn: [2, 0, 1] },
    "t h[tp]",
    8,
    (rank, t, c) => noise(t, c + 8 * [1, 2, 0, 3][rank]),
  ],
  [
    { kind: "bad_shard", axisRank: 2, ranks: [2] },
    "t h[tp]",
    8,
    (rank, t, c) => (rank === 2 ? 0 : noise(t, c + 8 * rank)),
  ],
  [
    { kind: "bad_shard", axisRank: 1, factor: expect.closeTo(2, 2) },
    "t h[tp:partial]",
    32,
    (rank, t, c) => [noise(t, c) - noise(t, c, 1), 2 * noise(t, c, 1), 0, 0][rank],
  ],
  [{ kind: "scale", hint: expect.stringContaining("tp size (4)") }, "t h[tp:partial]", 32, (_, t, c) => noise(t, c)],
  [
    { kind: "replica_differs", axisRank: 3 },
    "t h # tp:replicated",
    32,
    (rank, t, c) => noise(t, c) + Number(rank === 3),
  ],
  [
    { kind: "non_finite", count: 32 },
    "t h # tp:replicated",
    32,
    (rank, t, c) => (rank === 3 && t === 0 ? NaN : noise(t, c)),
  ],
  [
    { kind: "zeroed", tokens: [[5, 5]] },
    "t h[tp:partial]",
    32,
    (rank, t, c) =>
      rank > 0
        ? noise(t, c, rank) / 2
        : (t === 5 ? 0 : noise(t, c)) - (noise(t, c, 1) + noise(t, c, 2) + noise(t, c, 3)) / 2,
  ],
])("over four ranks: %j", async (expected, dims, width, valueAt) => {
  const shards = [0, 1, 2, 3].map((rank) => ({
    name: "x",
    dims,
    rank,
    axes: { tp: [rank, 4] },
    value: tensorOf([16, width], (...at) => valueAt(rank, ...at), "bfloat16"),
  }));
  expect(await diagnose(writeDumps([{ name: "x", value: tensorOf(SHAPE, noise) }]), writeDumps(shards))).toMatchObject(
    expected,
  );
});

describeWith(["torch"], "faults planted in a transformer", () => {
  test("are found and named, and clean runs raise no alarm", async () => {
    const outcomes = await scoreFaults(programPath("torch"), scratchDir(), 92, 30, 7);
    expect(outcomes.filter(({ planted, rightTensor, alarm }) => (planted === null ? alarm : !rightTensor))).toEqual([]);
    expect(outcomes.filter(isWrongKind)).toEqual([]);
    const known = outcomes.filter(isKnownKind);
    expect(known.filter(({ planted, named }) => planted === named).length / known.length).toBeGreaterThanOrEqual(0.95);
  });
});
