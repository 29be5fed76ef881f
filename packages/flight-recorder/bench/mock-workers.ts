// Serves each JSON dump of a folder as one NCCL rank on a loopback port of its own, and prints their addresses.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

const folder = process.argv[2] ?? ".";
const STACK = 'Thread 0x1 (most recent call first):\n  File "train.py", line 1 in <module>\n';

async function serveRank(rank: number): Promise<string> {
  const server = createServer(({ url = "" }, response) => {
    if (url.startsWith("/handler/dump_nccl_trace_json"))
      response.end(readFileSync(join(folder, `trace_rank_${rank}.json`)));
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
