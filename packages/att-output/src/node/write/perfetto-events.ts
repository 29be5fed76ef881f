// Chrome's JSON trace format, which Perfetto opens. A process is a SIMD, and each wave slot has two threads:
// one with the waves and their instructions, and one with their states. A cycle is written as a nanosecond.
import { at } from "@diag/stats";
import type { CodeIndex } from "../../model/code-index.ts";
import type { Shape } from "../../model/shape.ts";
import { STATE_NAMES, type Wave } from "../../model/wave.ts";

// About 350 MB of JSON. Perfetto parses that in the browser, whose memory sets the limit.
export const MAX_DETAIL_EVENTS = 3_000_000;

export class PerfettoEvents {
  /** Waves that got only their own slice, since the limit was reached. */
  outlinedWaves = 0;
  readonly #append: (text: string) => void;
  readonly #idByTrack = new Map<string, number>();
  #events = 0;

  constructor(append: (text: string) => void) {
    this.#append = append;
    append('{"displayTimeUnit":"ns","traceEvents":[');
  }

  addOccupancy(run: string, { begin, end, waves }: Shape["occupancy"]): void {
    const pid = this.#process(`${run}: occupancy`);
    for (const [step, resident] of waves.length > 0 ? [...waves, 0].entries() : []) {
      const ts = Math.round(begin + (step * (end - begin)) / waves.length) / 1000;
      this.#add({ ph: "C", name: "resident waves", pid, ts, args: { waves: resident } });
    }
  }

  addWave(run: string, se: number, shift: number, wave: Wave, code: CodeIndex): void {
    const { cu, simd, slot, begin, end } = wave.header;
    const pid = this.#process(`${run}: SE ${se} CU ${cu} SIMD ${simd}`);
    const slice = (tid: number, cat: string, name: string, from: number, to: number, args?: object): void => {
      // Slices of one thread must nest, so none may outlast the wave.
      const [start, stop] = [Math.max(from, begin), Math.min(to, end)];
      if (stop >= start)
        this.#add({ ph: "X", cat, name, pid, tid, ts: (start + shift) / 1000, dur: (stop - start) / 1000, args });
    };
    const instructions = this.#thread(pid, `slot ${slot}`);
    slice(instructions, "wave", "wave", begin, end, { instructions: wave.length });
    if (this.#events + wave.length + wave.stateCount > MAX_DETAIL_EVENTS) {
      this.outlinedWaves++;
      return;
    }
    for (let index = 0; index < wave.length; index++) {
      const { isa, source, line } = code.rows[at(wave.row, index)] ?? {};
      const until = Math.min(wave.endOf(index), index + 1 < wave.length ? at(wave.time, index + 1) : end);
      const args = { line, source: source || undefined, stall: wave.stall[index] || undefined };
      slice(instructions, "instruction", isa || "unmatched", at(wave.time, index), until, args);
    }
    const states = this.#thread(pid, `slot ${slot} state`);
    for (let index = 0, time = begin; index < wave.stateCount; time += at(wave.stateCycles, index++)) {
      slice(states, "state", STATE_NAMES[at(wave.state, index)] ?? "unknown", time, time + at(wave.stateCycles, index));
    }
  }

  finish(): void {
    this.#append("\n]}\n");
  }

  #process(name: string): number {
    return this.#track(name, (pid) => ({ ph: "M", name: "process_name", pid, args: { name } }));
  }

  #thread(pid: number, name: string): number {
    return this.#track(`${pid}/${name}`, (tid) => ({ ph: "M", name: "thread_name", pid, tid, args: { name } }));
  }

  #track(key: string, describe: (id: number) => object): number {
    const known = this.#idByTrack.get(key);
    if (known !== undefined) return known;
    const id = this.#idByTrack.size + 1;
    this.#idByTrack.set(key, id);
    this.#add(describe(id));
    return id;
  }

  #add(event: object): void {
    this.#append(`${this.#events++ > 0 ? "," : ""}\n${JSON.stringify(event)}`);
  }
}
