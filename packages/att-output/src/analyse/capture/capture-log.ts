import type { Warning } from "@diag/calls";
import type { CodeIndex } from "../../model/code-index.ts";
import { Launches } from "../../model/launches.ts";
import type { Batch } from "../../model/records.ts";
import type { Totals } from "../../model/totals.ts";
import { RowCounters } from "./row-counters.ts";

/** What every command wants to know of the batches that pass by. */
export class CaptureLog {
  readonly code: CodeIndex;
  readonly totals: Totals = { waves: 0, instructions: 0, unmatched: 0 };
  readonly launches = new Launches();
  readonly counters = new RowCounters();
  readonly #warnings = new Map<string, Warning>();
  /** The shader engines that gave waves. */
  readonly tracedEngines = new Set<number>();
  /** The shader engine that batches now belong to. */
  se = 0;
  /** AMD's tools assume gfx9 where nothing says otherwise. */
  gfxip = 9;
  realtimeHertz = 0;

  constructor(code: CodeIndex) {
    this.code = code;
  }

  get warnings(): Warning[] {
    return [...this.#warnings.values()];
  }

  add(batch: Batch): void {
    if (batch.kind === "engine") this.se = batch.se;
    else if (batch.kind === "gfxip") this.gfxip = batch.gfxip;
    else if (batch.kind === "frequency") this.realtimeHertz = batch.hertz;
    else if (batch.kind === "warning") this.warn(batch.warning);
    else if (batch.kind === "wave") {
      this.tracedEngines.add(this.se);
      this.totals.waves++;
      this.totals.instructions += batch.wave.length;
      this.totals.unmatched += batch.wave.length - this.counters.add(batch.wave, this.code.rows.length);
    } else if (batch.of === "occupancy") this.launches.add(batch.table);
  }

  /** A warning that repeats another is dropped. */
  warn(warning: Warning): void {
    this.#warnings.set(warning.message, warning);
  }

  /** The unmatched instructions, and those at a pc that the code lacks. */
  countWithoutCode(): number {
    const { code, counters, totals } = this;
    return code.rows.reduce((sum, { isa }, row) => sum + (isa === "" ? counters.of(row).hits : 0), totals.unmatched);
  }

  kernelNames(): string[] {
    return [...new Set(this.launches.entryPoints().map((pc) => this.code.symbolAt(pc)))];
  }
}
