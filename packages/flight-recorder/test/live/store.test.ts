import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { bytesRepr } from "../../src/node/handlers/store.ts";
import { parseStoreAddress } from "../../src/node/live/store-connection.ts";
import { readPublishedWorkers, readStoreContents } from "../../src/node/live/store-keys.ts";
import { range } from "../support/dumps.ts";
import { listen, startStore } from "../support/mock-job.ts";
import { untilTestEnds } from "../support/until-test-ends.ts";

const [VALIDATE, CHECK, GET_NUM_KEYS, MULTI_GET, LIST_KEYS] = [0, 5, 7, 10, 17];
const at = ({ port }) => ({ host: "127.0.0.1", port });

test("a store that cannot list its keys is probed, past ranks that never published, with reads only", async () => {
  const urls = range(1200).map((rank) => (rank % 100 === 0 ? undefined : `http://node:${rank}`));
  const store = await untilTestEnds(startStore(urls, { hangsUpOn: [LIST_KEYS] }));
  const { addresses, worldSize } = await readPublishedWorkers(at(store));
  expect([addresses.size, worldSize, addresses.get(1199)]).toEqual([1188, 1200, "http://node:1199"]);
  expect((await readStoreContents(at(store))).complete).toBe(false);
  expect(store.opcodes).toEqual(new Set([VALIDATE, CHECK, GET_NUM_KEYS, MULTI_GET, LIST_KEYS]));
});

test("Gloo's keys show a highest rank that published no address", async () => {
  const store = await untilTestEnds(startStore(["http://node:1"]));
  store.keys.set("/default_pg/0//cpu//0/3", "");
  expect((await readPublishedWorkers(at(store))).worldSize).toBe(4);
});

test.each([
  ["a web server", () => listen(createHttpServer()), "not_a_store"],
  ["a server that says nothing", () => listen(createServer()), "not_a_store"],
  ["a store that dies midway", () => startStore(["http://node:1"], { hangsUpOn: [MULTI_GET] }), "store_lost"],
  ["a store without debug servers", () => startStore([]), "no_workers"],
  [
    "an endless list of keys",
    () => listen(createServer((socket) => socket.write(Buffer.alloc(16).fill(0x7f, 8)))),
    "too_large",
  ],
])("%s gives an error that names it", async (_, start, code) => {
  const server = await untilTestEnds(start());
  await expect(readPublishedWorkers(at(server))).rejects.toMatchObject({
    code,
    message: expect.stringContaining(`127.0.0.1:${server.port}`),
  });
});

test("a store that has ended is unreachable", async () => {
  const store = await startStore([]);
  await store.stop();
  await expect(readPublishedWorkers(at(store))).rejects.toMatchObject({ code: "store_unreachable" });
});

test("addresses are HOST:PORT", () => {
  expect(["tcp://node0:29500", "[::1]:1", "::1:2"].map(parseStoreAddress)).toEqual([
    { host: "node0", port: 29_500 },
    { host: "::1", port: 1 },
    { host: "::1", port: 2 },
  ]);
  for (const text of ["node0", "node0:0", "node0:70000"]) expect(() => parseStoreAddress(text)).toThrow(/HOST:PORT/);
});

test("values are shown as Python shows bytes", () => {
  expect(["a\\\n\x00\xff", "it's", `'"`].map((text) => bytesRepr(Buffer.from(text, "latin1")))).toEqual([
    String.raw`b'a\\\n\x00\xff'`,
    `b"it's"`,
    String.raw`b'\'"'`,
  ]);
});
