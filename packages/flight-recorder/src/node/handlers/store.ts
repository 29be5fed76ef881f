import { html } from "@diag/page";
import { count, inert, shorten } from "@diag/terminal";
import type { Handler } from "./handler.ts";

const MAX_KEYS_ON_PAGE = 5000;
const VALUE_LENGTH_ON_PAGE = 100;
const CANNOT_LIST = "This store cannot list its keys, as before PyTorch 2.10, so only well-known ones are shown.";
const NAMED_ESCAPES: Readonly<Record<string, string>> = {
  "\t": "\\t",
  "\n": "\\n",
  "\r": "\\r",
  "\\": "\\\\",
  "'": "\\'",
};

/** `/tcpstore`: every key with its value. */
export function storeHandler(): Handler {
  return {
    links: [{ path: "/tcpstore", label: "TCPStore" }],
    routes: [
      {
        path: "/tcpstore",
        readOnly: true,
        async handle({ job, query }) {
          const { entries, complete } = await job.readStore();
          const filter = query.get("key") ?? "";
          const matching = entries.filter(({ key }) => key.includes(filter));
          const lines = matching
            .slice(0, MAX_KEYS_ON_PAGE)
            .map(
              ({ key, value }) =>
                `${inert(key)}: ${shorten(bytesRepr(value.subarray(0, VALUE_LENGTH_ON_PAGE)), VALUE_LENGTH_ON_PAGE)}`,
            );
          return {
            title: "TCPStore",
            body: html`<h1>TCPStore</h1><form class="options" method="get"><label>Keys that contain <input type="search" name="key" value="${filter}"></label><button>Show</button></form>
${!complete && html`<p class="answer doubt">${CANNOT_LIST}</p>`}<p class="faint">${lines.length} of ${count(entries.length, "key")}. The JSON has whole values.</p><pre tabindex="0">${lines.join("\n")}</pre>`,
            data: {
              schema: { name: "diag.flight.store", version: 1 },
              entries: matching.map(({ key, value }) => ({
                key,
                value: bytesRepr(value),
                base64: Buffer.from(value).toString("base64"),
              })),
              warnings: complete ? [] : [{ code: "cannot_list_keys", message: CANNOT_LIST }],
            },
          };
        },
      },
    ],
    dump: {
      name: "tcpstore",
      async create(job) {
        const { entries, complete } = await job.readStore();
        return [
          ...(complete ? [] : [CANNOT_LIST]),
          ...entries.map(({ key, value }) => `${inert(key)}: ${bytesRepr(value)}`),
        ].join("\n");
      },
    },
  };
}

/** Bytes as Python's `repr` writes them. */
export function bytesRepr(bytes: Uint8Array): string {
  const text = Buffer.from(bytes).toString("latin1");
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replace(
    quote === "'" ? /[^ -~]|[\\']/g : /[^ -~]|\\/g,
    (character) => NAMED_ESCAPES[character] ?? `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
  return `b${quote}${escaped}${quote}`;
}
