// Stand-ins on loopback, for what no job on a CPU can show: NCCL, torchcomms, old stores and misbehaving workers.
import { once } from "node:events";
import { createServer as createHttpServer, type ServerResponse } from "node:http";
import { createServer, type Server, type Socket } from "node:net";

export interface Running {
  port: number;
  /** Hangs up on everyone, and frees the port. */
  stop(): Promise<void>;
}

export async function listen(server: Server, port = 0): Promise<Running> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) =>
    sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket))),
  );
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    port: (server.address() as { port: number }).port,
    stop: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        for (const socket of sockets) socket.destroy();
      }),
  };
}

/** A reply's body, or a function that answers in its own way, or never. */
export type MockHandler = string | Uint8Array | ((response: ServerResponse) => void);

export const NEVER: MockHandler = () => {};

/** A worker's debug server. `handlers` may be changed while it runs, and `requests` lists what it was asked. */
export async function startWorker(own: Record<string, MockHandler>) {
  const handlers: Record<string, MockHandler> = { ping: "pong", ...own };
  const requests: string[] = [];
  const server = createHttpServer(({ url, method }, response) => {
    const request = url.replace("/handler/", "");
    requests.push(request);
    const handler = method === "POST" ? handlers[request.split("?")[0]] : undefined;
    if (typeof handler === "function") handler(response);
    else response.writeHead(handler === undefined ? 404 : 200).end(handler ?? `Handler ${request} not found`);
  });
  const running = await listen(server);
  return { ...running, url: `http://127.0.0.1:${running.port}`, handlers, requests };
}

const uint64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const text = (value: string) => [uint64(value.length), Buffer.from(value, "latin1")];

/** A TCPStore that answers reads only. It hangs up on any other opcode, and on those in `hangsUpOn`. */
export async function startStore(urls: (string | undefined)[], { hangsUpOn = [] as number[], port = 0 } = {}) {
  const keys = new Map(urls.flatMap((url, rank) => (url === undefined ? [] : [[`/debug_server/rank${rank}`, url]])));
  const opcodes = new Set<number>();
  const server = createServer((socket) => {
    let held = Buffer.alloc(0);
    const answerOne = (): Buffer[] => {
      const opcode = held.readUInt8();
      let offset = opcode === 0 ? 1 + 4 : 1;
      const readNumber = () => {
        offset += 8;
        return Number(held.readBigUInt64LE(offset - 8));
      };
      const readKey = () => {
        const length = readNumber();
        offset += length;
        held.readUInt8(offset - 1);
        return held.toString("latin1", offset - length, offset);
      };
      const asked = opcode === 5 || opcode === 10 ? Array.from({ length: readNumber() }, readKey) : [];
      held = held.subarray(offset);
      opcodes.add(opcode);
      const replies = {
        0: () => [],
        5: () => [Buffer.of(asked.every((key) => keys.has(key)) ? 0 : 1)],
        7: () => [uint64(keys.size)],
        10: () => asked.flatMap((key) => text(keys.get(key))),
        17: () => [uint64(keys.size), ...[...keys.keys()].flatMap(text)],
      };
      if (opcode in replies && !hangsUpOn.includes(opcode)) return replies[opcode]();
      socket.destroy();
      return [];
    };
    socket.on("data", (chunk: Buffer) => {
      held = Buffer.concat([held, chunk]);
      const replies: Buffer[][] = [];
      try {
        for (;;) replies.push(answerOne());
      } catch (error) {
        // Reading past the end means that the rest of a request is still on its way.
        if (!(error instanceof RangeError)) throw error;
      }
      socket.write(Buffer.concat(replies.flat()));
    });
  });
  const running = await listen(server, port);
  return { ...running, address: `127.0.0.1:${running.port}`, keys, opcodes };
}
