// The TCPStore protocol has no framing and no error replies. A request is an opcode byte and its operands, a text is
// a u64 length and its bytes, and replies keep their order. Only the opcodes below are ever sent, and none writes.
// Source: https://github.com/pytorch/pytorch/blob/main/torch/csrc/distributed/c10d/TCPStoreBackend.hpp
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { DiagError, systemCode } from "@diag/calls";
import { TIMED_OUT, within } from "./timing.ts";

const VALIDATE = Buffer.from([0, 0xce, 0xf7, 0x85, 0x3c]);
const CHECK = 5;
const GET_NUM_KEYS = 7;
const MULTI_GET = 10;
/** From PyTorch 2.10 on. Older servers hang up. */
const LIST_KEYS = 17;

// A store answers reads at once, so silence means that something else listens on the port.
const SILENCE_LIMIT_MS = 3000;
const TOTAL_LIMIT_MS = 60_000;
const MAX_KEYS = 5_000_000;
const MAX_KEY_BYTES = 2 ** 16;
const MAX_TOTAL_BYTES = 2 ** 28;

export interface StoreAddress {
  readonly host: string;
  readonly port: number;
}

export function parseStoreAddress(text: string): StoreAddress {
  const [, bracketed, plain, port] = /^(?:tcp:\/\/)?(?:\[(.+)\]|([^\s/]+)):(\d{1,5})\/?$/.exec(text.trim()) ?? [];
  const host = bracketed ?? plain;
  if (host === undefined || !(Number(port) >= 1 && Number(port) <= 65_535)) {
    throw new DiagError("invalid_option", `the store's address must be HOST:PORT, not "${text}"`);
  }
  return { host, port: Number(port) };
}

/** A read-only connection. Keys are Latin-1 text, so that any bytes survive. */
export class StoreConnection {
  private buffered = Buffer.alloc(0);
  private totalBytes = 0;
  private validated = false;
  private readonly deadlineMs = performance.now() + TOTAL_LIMIT_MS;
  private readonly socket: Socket;
  private readonly chunks: AsyncIterator<Buffer>;
  private readonly name: string;
  private readonly signal: AbortSignal | undefined;

  private constructor({ host, port }: StoreAddress, signal: AbortSignal | undefined) {
    this.name = `${host.includes(":") ? `[${host}]` : host}:${port}`;
    this.signal = signal;
    this.socket = connect({ host, port, noDelay: true });
    // Errors surface where the socket is read.
    this.socket.on("error", () => undefined);
    this.chunks = this.socket[Symbol.asyncIterator]();
  }

  /** Connects, checks that a TCPStore answers, runs `work` and hangs up. */
  static async use<T>(
    address: StoreAddress,
    signal: AbortSignal | undefined,
    work: (store: StoreConnection) => Promise<T>,
  ): Promise<T> {
    const store = new StoreConnection(address, signal);
    try {
      await store.greet();
      return await work(store);
    } finally {
      store.socket.destroy();
    }
  }

  async listKeys(): Promise<string[]> {
    this.socket.write(Buffer.of(LIST_KEYS));
    const keys: string[] = [];
    for (let left = await this.readCount(MAX_KEYS); left > 0; left--) {
      keys.push((await this.read(await this.readCount(MAX_KEY_BYTES))).toString("latin1"));
    }
    return keys;
  }

  /** Those of `keys` that exist. CHECK answers for all its keys together, so each gets its own. */
  async existing(keys: readonly string[]): Promise<string[]> {
    this.socket.write(Buffer.concat(keys.map((key) => request(CHECK, [key]))));
    const answers = await this.read(keys.length);
    if (answers.some((answer) => answer > 1)) throw this.notAStore("it sent an unknown answer");
    return keys.filter((_, index) => answers[index] === 0);
  }

  /** The values of those keys that exist. Asked for one that doesn't, the legacy server hangs up. */
  async values(keys: readonly string[]): Promise<Map<string, Buffer>> {
    const present = await this.existing(keys);
    const values = new Map<string, Buffer>();
    if (present.length > 0) this.socket.write(request(MULTI_GET, present));
    for (const key of present) values.set(key, await this.read(await this.readCount(MAX_TOTAL_BYTES)));
    return values;
  }

  private async greet(): Promise<void> {
    const failure = await within(
      once(this.socket, "connect").then(
        () => undefined,
        (error: unknown) => error,
      ),
      SILENCE_LIMIT_MS,
      this.signal,
    );
    if (failure !== undefined) {
      const why =
        failure === TIMED_OUT
          ? "no answer"
          : systemCode(failure) === "ECONNREFUSED"
            ? "connection refused"
            : (systemCode(failure) ?? "no connection");
      throw new DiagError(
        "store_unreachable",
        `cannot reach the store at ${this.name}: ${why}. Is the job running, and are these its MASTER_ADDR and MASTER_PORT?`,
      );
    }
    this.socket.write(Buffer.concat([VALIDATE, Buffer.of(GET_NUM_KEYS)]));
    await this.readCount(2 ** 32);
    this.validated = true;
  }

  private async readCount(limit: number): Promise<number> {
    const value = (await this.read(8)).readBigUInt64LE();
    if (value <= limit) return Number(value);
    if (!this.validated) throw this.notAStore("it answers in another protocol");
    throw new DiagError("too_large", `the store at ${this.name} sent a length of ${value}, and the limit is ${limit}`);
  }

  private async read(length: number): Promise<Buffer> {
    this.totalBytes += length;
    if (this.totalBytes > MAX_TOTAL_BYTES)
      throw new DiagError("too_large", `the store at ${this.name} holds more than ${MAX_TOTAL_BYTES} bytes`);
    if (this.buffered.length < length) {
      const parts: Buffer[] = [this.buffered];
      for (let held = this.buffered.length; held < length; held += parts.at(-1)?.length ?? 0)
        parts.push(await this.nextChunk());
      this.buffered = Buffer.concat(parts);
    }
    const bytes = this.buffered.subarray(0, length);
    this.buffered = this.buffered.subarray(length);
    return bytes;
  }

  private async nextChunk(): Promise<Buffer> {
    const limitMs = Math.min(SILENCE_LIMIT_MS, this.deadlineMs - performance.now());
    const next =
      limitMs > 0
        ? await within(
            this.chunks.next().catch(() => undefined),
            limitMs,
            this.signal,
          )
        : TIMED_OUT;
    if (next !== TIMED_OUT && next && !next.done) return next.value;
    const what = next === TIMED_OUT ? "gives no answer" : "hung up";
    if (!this.validated) throw this.notAStore(`it ${what}`);
    throw new DiagError(
      "store_lost",
      `the store at ${this.name} ${what} midway. It lives in rank 0 or its launcher, and ends with that`,
    );
  }

  private notAStore(why: string): DiagError {
    return new DiagError(
      "not_a_store",
      `${this.name} is not a working TCPStore: ${why}. Is that the job's MASTER_PORT?`,
    );
  }
}

function request(opcode: number, keys: readonly string[]): Buffer {
  const texts = keys.flatMap((key) => [uint64(key.length), Buffer.from(key, "latin1")]);
  return Buffer.concat([Buffer.of(opcode), uint64(keys.length), ...texts]);
}

function uint64(value: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(BigInt(value));
  return bytes;
}
