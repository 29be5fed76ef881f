import { DiagError } from "@diag/calls";
import { concatBytes } from "@diag/io";
import { startsLog } from "../../formats/log/frames.ts";
import { type Appendix, LogEncoder } from "../../formats/log/log-encoder.ts";
import { compareWith, inTheWay } from "../../formats/run/own-files.ts";
import type { Phase } from "../../model/record.ts";
import type { Store } from "../../model/store.ts";

/** The log of one imported source. Its files are written whole, in place of those of an earlier import. */
export class ImportedLog {
  readonly writer: string;
  readonly #store: Store;
  readonly #encoder: LogEncoder;
  #unwritten: Appendix[] = [];

  constructor(store: Store, phase: Phase, rank: number, writer: string) {
    this.writer = writer;
    this.#store = store;
    this.#encoder = new LogEncoder(phase, rank, writer);
  }

  async add(encode: (encoder: LogEncoder) => Appendix): Promise<void> {
    const appendix = encode(this.#encoder);
    if (appendix.path !== this.#unwritten[0]?.path) {
      await this.write();
      this.#unwritten = [];
    }
    this.#unwritten.push(appendix);
  }

  /** Writes the file that is being filled. More may be added afterwards. */
  async write(): Promise<void> {
    const path = this.#unwritten[0]?.path;
    if (path === undefined) return;
    const bytes = concatBytes(this.#unwritten.map((appendix) => appendix.bytes));
    const found = await compareWith(this.#store, path, bytes);
    if (found === "other" && !startsLog(await this.#store.read(path)))
      throw new DiagError("output_exists", inTheWay(this.#store, path));
    if (found !== "same") await this.#store.write(path, bytes);
  }
}
