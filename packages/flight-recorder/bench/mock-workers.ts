// Serves each JSON dump of a folder as one NCCL rank on a loopback port of its own, and prints their addresses.
// With --whole, the workers ignore `onlyactive`.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

const folder = process.argv[2] ?? ".";
const sendsWhole = process.argv[3] === "--whole";
const STACK = 'Thread 0x1 (most recent call first):\n  File "train.py", line 1 in <module>\n';

function onlyActive(text: string): string {
  const dump = JSON.parse(text);
  return JSON.stringify({
    ...dump,
    entries: dump.entries.filter(({ state }: { state: string }) => state !== "completed"),
  });
}

async function serveRank(rank: number): Promise<string> {
  // As in a real job, each rank has a thread id of its own.
  const text = readFileSync(join(folder, `trace_rank_${rank}.json`), "utf8").replace(
    /(?<="thread_id":")\d+/g,
    String(14e13 + 4096 * rank),
  );
  const dump = Buffer.from(sendsWhole ? text : onlyActive(text));
  const server = createServer(({ url = "" }, response) => {
    if (url.startsWith("/handler/dump_nccl_trace_json")) response.end(dump);
    else if (url === "/handler/fr_trace_json") response.end('{"version":"2.10","pg_config":{},"pg_status":{}}');
    else if (url === "/handler/dump_traceback") response.end(STACK);
    else if (url === "/handler/ping") response.end("pong");
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = server.address();
  return `http://127.0.0.1:${typeof address === "object" && address?.port}`;
}

console.log(JSON.stringify(await Promise.all(readdirSync(folder).map((_, rank) => serveRank(rank)))));
process.stdin.resume().on("end", () => process.exit());
