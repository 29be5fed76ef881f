import { get } from "node:http";
import { describe, expect, test } from "vitest";
import { defaultHandlers, type Handler } from "../../src/index.ts";
import { makeJob, range } from "../support/dumps.ts";
import { toJson } from "../support/encode-dump.ts";
import { startStore } from "../support/mock-job.ts";
import { PY_SPY_TEXT, tracebackText } from "../support/stack-texts.ts";
import { serve, startStuckWorkers, untilTestEnds } from "../support/until-test-ends.ts";

const PAGES = defaultHandlers().flatMap(({ links }) => links.map(({ path }) => path));
const MARKUP = "</pre><img src=x onerror=alert(1)>";
const json = async (url: string) => (await fetch(url)).json();
const statusOf = (url: string, headers = {}) =>
  new Promise((resolve) => get(url, { headers }, (response) => resolve(response.resume().statusCode)));

async function serveMock(extra?, options = {}) {
  const workers = await startStuckWorkers(extra);
  const store = await untilTestEnds(startStore(workers.map(({ url }) => url)));
  return { workers, store, origin: await serve({ store: store.address, ...options }) };
}

test("every route of PyTorch's frontend is linked", () => {
  const traces = ["/fr_trace", "/fr_trace_nccl", "/torchcomms_fr_trace"].flatMap((path) => [path, `${path}_json`]);
  expect(new Set(PAGES)).toEqual(
    new Set([
      "/",
      "/stacks",
      "/pyspy_dump",
      "/profile",
      "/wait_counters",
      "/tcpstore",
      "/torchcomms_health_check",
      ...traces,
    ]),
  );
});

test("worker text stays text on every page, and each has a JSON twin", async () => {
  const dumps = makeJob(
    range(3).map((rank) => [
      { op: rank ? "all_reduce" : MARKUP.replaceAll(" ", "/"), process_group: ["0", MARKUP], dtype: MARKUP },
    ]),
  );
  const { origin, store } = await serveMock((rank) => ({
    ...Object.fromEntries(
      ["fr_trace_json", "dump_nccl_trace_json", "torchcomms_fr_trace_json"].map((name) => [
        name,
        toJson(dumps[rank].data),
      ]),
    ),
    dump_traceback: tracebackText(MARKUP, MARKUP),
    pyspy_dump: PY_SPY_TEXT.replace("tokenize", MARKUP),
    torch_profile: (response) => response.writeHead(500).end(MARKUP),
    wait_counter_values: JSON.stringify({ [MARKUP]: 1 }),
    torchcomms_health_check: MARKUP,
  }));
  store.keys.set(`/${MARKUP}`, MARKUP);
  for (const path of PAGES) {
    const page = await (await fetch(origin + path)).text();
    expect(page, path).toContain("&#60;img");
    expect(page, path).not.toContain("<img");
    expect((await json(`${origin}${path === "/" ? "/index" : path}.json`)).schema.name).toMatch(/^diag\.flight\./);
  }
});

test.each(["/fr_trace_nccl", "/torchcomms_fr_trace"])("%s tabulates the unfinished entries", async (path) => {
  const { origin, workers } = await serveMock();
  for (const { handlers } of workers) handlers.torchcomms_fr_trace_json = handlers.dump_nccl_trace_json;
  expect((await json(`${origin}${path}.json`)).tables.collectives.at(-1)).toMatchObject({
    pass_check: false,
    missing_ranks: [1],
  });
  expect(workers[0].requests).toEqual([expect.stringMatching(/_json\?onlyactive=true$/)]);
});

test("stacks merge into a tree in which the odd rank comes first", async () => {
  const { tree } = await json(`${(await serveMock()).origin}/stacks.json`);
  expect(tree).toMatchObject([
    {
      ranks: [0, 1, 2],
      frames: [{ name: "<module>" }, { name: "step" }],
      children: [
        { ranks: [1], odd: true, frames: [{ name: "next_batch" }] },
        { ranks: [0, 2], odd: false },
      ],
    },
  ]);
});

test.each([
  ["", "nonblocking=1"],
  ["?native=1", "native=1"],
  ["?native=0&subprocesses=1", "subprocesses=1&nonblocking=1"],
])("/pyspy_dump%s asks for %s", async (query, sent) => {
  const { origin, workers } = await serveMock();
  await fetch(`${origin}/pyspy_dump${query}`);
  expect(workers[0].requests).toEqual([`pyspy_dump?${sent}`]);
});

test("unhealthy workers write their dumps only when the user asks", async () => {
  const { origin, workers } = await serveMock((rank) => ({
    torchcomms_health_check: `{"healthy": ${rank !== 2}}`,
    torchcomms_fr_dump_file: "written",
  }));
  expect((await json(`${origin}/torchcomms_health_check.json`)).unhealthyRanks).toEqual([2]);
  expect(await statusOf(`${origin}/torchcomms_fr_dump_file`)).toBe(405);
  expect(workers[0].requests).toEqual(["torchcomms_health_check"]);
  expect(await (await fetch(`${origin}/torchcomms_fr_dump_file`, { method: "POST" })).text()).toContain("written");
});

test("a user's handler adds a page to the shell, and its failure is only that page's", async () => {
  const handler: Handler = {
    links: [{ path: "/pings", label: "Pings" }],
    routes: [
      {
        path: "/pings",
        handle: async ({ job, html }) => ({
          title: "Pings",
          body: html`<p>${(await job.ask("ping"))[0].text} ${"<b>"}</p>`,
          data: 7,
        }),
      },
      { path: "/broken", handle: () => Promise.reject(new Error("oops")) },
    ],
  };
  const { origin } = await serveMock(undefined, { handlers: [...defaultHandlers(), handler] });
  expect(
    await Promise.all(
      ["/broken", "/nowhere", "/stacks?rank=9", "/profile?duration=900"].map((path) => statusOf(origin + path)),
    ),
  ).toEqual([500, 404, 400, 400]);
  const page = await (await fetch(`${origin}/pings`)).text();
  expect(page).toContain('<a href="/pings" aria-current="page">Pings</a>');
  expect(page).toContain("<p>pong &#60;b&#62;</p>");
  expect(await json(`${origin}/pings.json`)).toBe(7);
});

test("pages say that the store is down, and work again when it is back", async () => {
  const { origin, store, workers } = await serveMock();
  await store.stop();
  expect(await json(`${origin}/stacks.json`)).toMatchObject({ error: { code: "store_unreachable" } });
  await untilTestEnds(
    startStore(
      workers.map(({ url }) => url),
      { port: store.port },
    ),
  );
  expect((await json(`${origin}/stacks.json`)).tree).toHaveLength(1);
});

describe("access", () => {
  test("a foreign Host header is refused", async () => {
    const { origin } = await serveMock();
    expect(await statusOf(`${origin}/tcpstore`, { host: "rebound.example" })).toBe(403);
    expect(await statusOf(`${origin}/tcpstore`, { host: "localhost:9000" })).toBe(200);
  });

  test.each([
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "same-site" },
    { origin: "http://other.example" },
    { referer: "http://other.example/" },
  ])("a request with %j cannot act on the workers", async (headers) => {
    const { origin, workers } = await serveMock(() => ({ dump_traceback: undefined }));
    expect(
      await Promise.all(["/profile", "/pyspy_dump.json", "/stacks"].map((path) => statusOf(origin + path, headers))),
    ).toEqual([403, 403, 200]);
    expect((await fetch(`${origin}/torchcomms_fr_dump_file`, { method: "POST", headers })).status).toBe(403);
    expect(workers[0].requests).toEqual(["ping", "dump_traceback"]);
  });

  test("a token is taken from the address, a header, or the cookie that it sets", async () => {
    const page = `${(await serveMock(undefined, { token: "s3cret" })).origin}/tcpstore`;
    const response = await fetch(`${page}?token=s3cret`);
    expect(await response.text()).not.toContain("s3cret");
    const cookie = response.headers.get("set-cookie").split(";")[0];
    const attempts = [
      statusOf(page),
      statusOf(`${page}?token=wrong`),
      statusOf(page, { cookie }),
      statusOf(page, { authorization: "Bearer s3cret" }),
    ];
    expect(await Promise.all(attempts)).toEqual([401, 401, 200, 200]);
  });
});
