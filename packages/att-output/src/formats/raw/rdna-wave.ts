import type { Pc } from "../../model/code-index.ts";
import { Category, type Wave, type WaveHeader } from "../../model/wave.ts";
import type { RdnaKernel } from "./rdna-kernel.ts";
import { TracedWave } from "./traced-wave.ts";

/** A gfx11 or gfx12 wave slot, whose instructions and states the kernel stages. */
export class RdnaWave extends TracedWave {
  readonly #kernel: RdnaKernel;
  readonly #slot: number;

  constructor(kernel: RdnaKernel, slot: number, wave: Wave) {
    super(wave);
    this.#kernel = kernel;
    this.#slot = slot;
  }

  override open(header: WaveHeader, entry: Pc): void {
    super.open(header, entry);
    this.#kernel.openSlot(this.#slot, header.begin);
  }

  collect(): void {
    this.#kernel.collect(this.#slot, this.wave);
  }

  override loseTrack(): void {
    this.collect();
    super.loseTrack();
  }

  close(time: number, isWhole: boolean): void {
    const { wave } = this;
    this.#kernel.closeSlot(this.#slot, time);
    this.collect();
    wave.header.end = time;
    const lastEnd = wave.length > 0 ? wave.endOf(wave.length - 1) : time;
    // s_endpgm has no token of its own.
    if (isWhole && lastEnd < time) wave.addInstruction(lastEnd, Category.message, 0, time - lastEnd);
  }
}
