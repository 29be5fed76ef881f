import { createPacer, DiagError, isDiagError, messageOf, type TaskOptions } from "@diag/calls";
import { MAX_UNPACKED_BYTES } from "../read.ts";
import type { Runtime, Spill } from "../runtime.ts";
import { sourceOver } from "../source.ts";
import { Tree } from "../tree.ts";

/** A large att capture has tens of thousands of files. Each entry costs about half a kilobyte of memory. */
const MAX_ARCHIVE_ENTRIES = 250_000;

/** One archive on its way into a spill. All its entries share that, so their names never reach a file system. */
export class Unpacking {
  readonly tree: Tree;
  readonly #path: string;
  readonly #spill: Spill;
  readonly #runtime: Runtime | undefined;
  readonly #task: TaskOptions;
  readonly #pace: () => Promise<void>;
  #entries = 0;
  #declaredBytes = 0;
  #place = "at its start";
  #isPacing = false;
  #callersFault: { readonly error: unknown } | undefined;

  constructor(path: string, spill: Spill, runtime: Runtime | undefined, task: TaskOptions) {
    this.tree = new Tree(path);
    this.#path = path;
    this.#spill = spill;
    this.#runtime = runtime;
    this.#task = task;
    this.#pace = createPacer(task.signal);
  }

  /** Counts an entry against the limits, by the size that it declares. */
  admit(size: number): void {
    this.#declaredBytes += size;
    const limit =
      ++this.#entries > MAX_ARCHIVE_ENTRIES
        ? `has more than the limit of ${MAX_ARCHIVE_ENTRIES} entries`
        : this.#declaredBytes > MAX_UNPACKED_BYTES &&
          `unpacks to more than the limit of ${MAX_UNPACKED_BYTES / 2 ** 30} GiB`;
    if (limit) throw new DiagError("too_large", `${this.#path}: ${limit}. Unpack it, and name the folder`);
  }

  /** Stores the file that `produce` hands over piece by piece. */
  async addFile(
    name: string,
    modified: Date | undefined,
    produce: (append: (piece: Uint8Array) => Promise<void>) => Promise<unknown>,
  ): Promise<void> {
    const [spill, start] = [this.#spill, this.#spill.size];
    const path = this.tree.pathOf(name);
    this.#place = `at the entry "${name}"`;
    await produce(async (piece) => {
      spill.append(piece);
      this.#isPacing = true;
      await this.#pace().finally(() => {
        this.#isPacing = false;
      });
    });
    this.#place = `after the entry "${name}"`;
    const size = spill.size - start;
    const read = (into: Uint8Array, position: number): void => spill.read(into, start + position);
    const facts = { modifiedMs: modified?.getTime(), place: { spill, start } };
    // macOS keeps each file's attributes in a twin.
    if (!/(^|\/)(__MACOSX\/|\._)/.test(name))
      this.tree.add(name, sourceOver({ name: path, size, read, runtime: this.#runtime }, facts));
    try {
      this.#task.onProgress?.({ label: "Unpacking", done: this.#entries });
    } catch (error) {
      this.#callersFault = { error };
      throw error;
    }
  }

  /** Settles once all that has been handed over is stored. Only the pacing waits for more than a promise. */
  async caughtUp(): Promise<void> {
    do await new Promise((resolve) => setTimeout(resolve));
    while (this.#isPacing);
  }

  /** What to throw for a failure while unpacking. A library's complaint gets the entry's name. */
  failure(cause: unknown): unknown {
    if (this.#task.signal?.aborted) return this.#task.signal.reason;
    if (this.#callersFault) return this.#callersFault.error;
    const isGzipFault = isDiagError(cause) && cause.message.includes("gzip");
    if (isDiagError(cause) && !isGzipFault) return cause;
    const complaint = messageOf(cause);
    return /truncated|ends early|End of central directory not found/i.test(complaint)
      ? new DiagError("truncated", `${this.#path}: ends early, ${this.#place}. Was the file cut short?`, { cause })
      : new DiagError(
          "wrong_format",
          `${this.#path}: is damaged ${this.#place}${isGzipFault ? "" : `: ${complaint}`}`,
          { cause },
        );
  }
}
