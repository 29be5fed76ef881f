import { getOrSet } from "@diag/stats";
import { type Appendix, LogEncoder } from "../../formats/log/log-encoder.ts";
import type { Phase } from "../../model/record.ts";
import type { Store } from "../../model/store.ts";

/** Appends one writer's saves to its logs, in the order in which they were asked for. */
export class LogAppender {
  readonly #append: NonNullable<Store["append"]>;
  readonly #rank: number;
  readonly #writer: string;
  readonly #encoders = new Map<Phase, LogEncoder>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(append: NonNullable<Store["append"]>, rank: number, writer: string) {
    this.#append = append;
    this.#rank = rank;
    this.#writer = writer;
  }

  add(phase: Phase, encode: (encoder: LogEncoder) => Appendix): Promise<void> {
    const encoder = getOrSet(this.#encoders, phase, () => new LogEncoder(phase, this.#rank, this.#writer));
    const adding = this.#queue.then(() => {
      const { path, bytes } = encode(encoder);
      return this.#append(path, bytes);
    });
    this.#queue = adding.catch(() => encoder.startNewFile());
    return adding;
  }
}
