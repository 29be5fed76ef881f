import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { createPacer, mapLimited } from "../src/index.ts";

test("a paced loop lets a timer abort it", async () => {
  const pace = createPacer(AbortSignal.timeout(1));
  const spin = async () => {
    for (;;) await pace();
  };
  await expect(spin()).rejects.toMatchObject({ name: "TimeoutError" });
});

test("a limited map keeps the order and the limit", async () => {
  let running = 0;
  let most = 0;
  const doubled = await mapLimited([3, 1, 2, 1, 1], 2, async (turns) => {
    most = Math.max(most, ++running);
    for (let turn = 0; turn < turns; turn++) await setImmediate();
    running--;
    return turns * 2;
  });
  expect({ doubled, most }).toEqual({ doubled: [6, 2, 4, 2, 2], most: 2 });
});

test("after a failure, calls in flight finish and no more start", async () => {
  const finished = [];
  const mapping = mapLimited([0, 1, 2], 2, async (item) => {
    if (item === 0) throw new Error("first");
    await setImmediate();
    finished.push(item);
  });
  await expect(mapping).rejects.toThrow("first");
  expect(finished).toEqual([1]);
});
