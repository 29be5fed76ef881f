import { createPacer, type Warning } from "@diag/calls";
import type { PictureFormat, RangeNote } from "../../model/record.ts";
import { nameHint } from "../../model/run-layout.ts";
import type { Hasher } from "../pixels/appearance.ts";
import type { FrameSize } from "../pixels/frames.ts";
import type { Pixels } from "../pixels/quantize.ts";
import { RangeBook } from "./range-book.ts";

/** Only a draft that is written needs these, so a check does without them. */
export interface Codecs {
  picture(bytes: Uint8Array, size: FrameSize, format: PictureFormat): Promise<Uint8Array>;
  clip(pixels: Pixels, fps: number): Promise<Uint8Array>;
}

type Producer = (codecs: Codecs) => Promise<Uint8Array>;

export interface DraftingOptions {
  readonly stem: string;
  readonly format: PictureFormat;
  /** Stands in file names in place of the key. */
  readonly filePrefix?: string | undefined;
  /** What `Codecs.clip` will give. */
  readonly clipFormat: () => Promise<"mp4" | "webm">;
  readonly rangeNotesOf: (slot: string) => Promise<RangeNote[]>;
  readonly hasher: Hasher;
  readonly signal?: AbortSignal | undefined;
}

/** One record in the making. Nothing is encoded or written yet, so a refused value leaves no trace. */
export class Drafting {
  readonly options: DraftingOptions;
  readonly ranges: RangeBook;
  readonly warnings: Warning[] = [];
  readonly pace: () => Promise<void>;
  protected readonly files = new Map<string, Producer>();

  constructor(options: DraftingOptions) {
    this.options = options;
    this.ranges = new RangeBook(options.rangeNotesOf);
    this.pace = createPacer(options.signal);
  }

  /** Names a file of this record, which `produce` makes later. */
  addFile(key: string, extension: string, produce: Producer): string {
    const name = `${this.options.stem}.${this.files.size}-${nameHint(this.options.filePrefix ?? key)}.${extension}`;
    this.files.set(name, produce);
    return name;
  }

  warn(code: string, message: string): void {
    if (!this.warnings.some((known) => known.message === message)) this.warnings.push({ code, message });
  }
}
