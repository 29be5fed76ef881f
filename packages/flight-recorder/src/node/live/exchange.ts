import * as http from "node:http";
import * as https from "node:https";
import type { LookupFunction } from "node:net";
import { systemCode } from "@diag/calls";
import type { Target } from "./worker-address.ts";

/** A profile of a busy rank can be this large. A dump has about 1 MB. */
export const MAX_REPLY_BYTES = 256 * 2 ** 20;

// Workers close an idle connection after a second, so one is kept only for a request that follows at once.
const REUSE = { keepAlive: true, timeout: 250 };
const AGENTS = { http: new http.Agent(REUSE), https: new https.Agent(REUSE) };

/** How many more bytes the replies of one fan-out may hold together. */
export interface ByteBudget {
  left: number;
}

export type Outcome =
  | { readonly kind: "reply"; readonly status: number; readonly body: Buffer }
  | { readonly kind: "too_large" }
  | { readonly kind: "error"; readonly code: string };

/** One POST. It follows no redirect, and has no time limit of its own. */
export class Exchange {
  /** Never rejects. A reply's bytes stay charged to the budget. */
  readonly outcome: Promise<Outcome>;
  /** Settles when the worker begins to answer, or the exchange fails. */
  readonly begun: Promise<void>;
  private hasEnded = false;
  private readonly request: http.ClientRequest;

  constructor({ secure, host, port, addresses }: Target, path: string, budget: ByteBudget, keepAlive = false) {
    const lookup: LookupFunction = (_host, { all }, done) =>
      process.nextTick(() =>
        all ? done(null, [...addresses]) : done(null, addresses[0]?.address ?? "", addresses[0]?.family),
      );
    const options = {
      host,
      port,
      path,
      lookup,
      method: "POST",
      headers: { "content-length": 0, connection: keepAlive ? "keep-alive" : "close" },
    };
    const request = secure
      ? https.request({ ...options, agent: AGENTS.https })
      : http.request({ ...options, agent: AGENTS.http });
    this.request = request;
    this.begun = new Promise((resolve) => request.once("response", () => resolve()).once("close", resolve));
    this.outcome = new Promise((resolve) => {
      let chunks: Buffer[] = [];
      let held = 0;
      const fail = (outcome: Outcome): void => {
        budget.left += held;
        [chunks, held] = [[], 0];
        resolve(outcome);
        request.destroy();
      };
      const onError = (error: unknown): void => fail({ kind: "error", code: systemCode(error) ?? "ECONNRESET" });
      request.on("error", onError).on("response", (response) => {
        response.on("error", onError);
        if (Number(response.headers["content-length"]) > MAX_REPLY_BYTES) fail({ kind: "too_large" });
        response.on("data", (chunk: Buffer) => {
          chunks.push(chunk);
          held += chunk.length;
          budget.left -= chunk.length;
          if (held > MAX_REPLY_BYTES || budget.left < 0) fail({ kind: "too_large" });
        });
        response.on("end", () => {
          this.hasEnded = true;
          resolve({
            kind: "reply",
            status: response.statusCode ?? 502,
            body: chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks),
          });
          [chunks, held] = [[], 0];
        });
      });
    });
    request.end();
  }

  get isConnected(): boolean {
    return this.request.socket?.connecting === false;
  }

  get reusedConnection(): boolean {
    return this.request.reusedSocket;
  }

  cancel(): void {
    if (!this.hasEnded) this.request.destroy();
  }

  /** Keeps listening for the answer, without keeping the process alive. */
  detach(): void {
    this.request.socket?.unref();
  }
}
