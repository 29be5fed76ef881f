import { createServer } from "node:net";
import { isDiagError } from "@diag/calls";
import { expect, test } from "vitest";
import { readPublishedWorkers } from "../../src/node/live/store-keys.ts";
import { listen } from "../support/mock-job.ts";
import { fuzz, mutated } from "../support/mutate.ts";
import { untilTestEnds } from "../support/until-test-ends.ts";

const number = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const text = (value: string) => [number(value.length), Buffer.from(value)];
// The replies to GETNUMKEYS, LIST_KEYS, CHECK and MULTI_GET.
const REPLIES = Buffer.concat([
  number(1),
  number(1),
  ...text("/debug_server/rank0"),
  Buffer.of(0),
  ...text("http://node:1"),
]);

test("damaged replies of a store give workers or a DiagError", async () => {
  let replies = REPLIES;
  const { port } = await untilTestEnds(listen(createServer((socket) => socket.resume().end(replies))));
  const read = () => readPublishedWorkers({ host: "127.0.0.1", port });
  expect((await read()).worldSize).toBe(1);
  await fuzz(mutated(REPLIES), async (bytes) => {
    replies = bytes;
    await read().catch((error) => expect(isDiagError(error)).toBe(true));
  });
});
