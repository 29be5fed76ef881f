// A trace holds no addresses, only the category of each instruction and the outcome of each branch.
// The addresses come from walking the disassembly from the wave's entry point, in step with the trace.
//
//   code                          tokens                  rows
//   0  global_load_dword v1, ...  vmem                    0
//   1  s_delay_alu                                        leaves no token, so it is stepped over
//   2  s_waitcnt vmcnt(0)         immediate   immediate   2  2
//   3  v_add_f32 v2, v2, v1       valu        valu        3  3
//   4  s_cbranch_scc1 -4          taken       not taken   4  4     taken leads back to 1, and so on to 2
//   5  s_endpgm                               message        5
//
// Had an lds token come at row 3, that row would be skipped, and the token tried on the next. Row 4 is a branch,
// whose way cannot be guessed, so the walk would stop there, and leave the rest of the wave unmatched.
import type { CodeIndex } from "../../model/code-index.ts";
import { buildControlFlow, type ControlFlow, NOWHERE } from "../../model/control-flow.ts";
import { type IsaClass, isIndirectJump } from "../../model/isa.ts";
import { Category, type Wave } from "../../model/wave.ts";
import type { Anomalies } from "./anomalies.ts";
import { foldBarrierReleases } from "./barrier-releases.ts";
import { insertBarrierWaits, type SilentBarrier } from "./barrier-waits.ts";
import type { TracedWave } from "./traced-wave.ts";

// As in AMD's decoder.
const MAX_SKIPPED_LINES = 1000;
// Any trace fits any code if enough lines are skipped. Past this, the match is chance.
const CHANCE_MATCH = { skippedPerToken: 0.2, minSkipped: 8 };

const maskOf = (...categories: number[]): number => categories.reduce((mask, category) => mask | (1 << category), 0);
const IMMEDIATE = maskOf(Category.immediate, Category.message);

/** The categories of the tokens that each class of instruction can leave. */
const TOKENS: Readonly<Record<IsaClass, number>> = {
  matrix: maskOf(Category.valu),
  valu: maskOf(Category.valu),
  salu: maskOf(Category.salu),
  smem: maskOf(Category.smem),
  vmem: maskOf(Category.vmem, Category.flat),
  flat: maskOf(Category.flat),
  lds: maskOf(Category.lds),
  bvh: maskOf(Category.bvh),
  branch: maskOf(Category.taken, Category.notTaken),
  wait: IMMEDIATE,
  barrier: IMMEDIATE,
  end: IMMEDIATE,
  control: IMMEDIATE,
  silent: 0,
};

const Trait = {
  branch: 1,
  mayBeSkipped: 2,
  waitcnt: 4,
  anchor: 8,
  barrierWait: 16,
  jump: 32,
  scaledMfma: 64,
  barrier: 128,
} as const;

const NEEDS_CARE = Trait.branch | Trait.barrier | Trait.jump | Trait.scaledMfma;

export interface StitchRules {
  readonly isRdna: boolean;
  readonly omitsBarrierWaits: boolean;
}

export class Stitcher {
  readonly #code: CodeIndex;
  readonly #flow: ControlFlow;
  readonly #tokens: Uint16Array;
  readonly #traits: Uint8Array;
  /** As `#tokens`, but 0 for the rows that need more than a step to the next. */
  readonly #plainTokens: Uint16Array;

  constructor(code: CodeIndex) {
    this.#code = code;
    this.#flow = buildControlFlow(code);
    this.#tokens = Uint16Array.from(this.#flow.classes, (isaClass) => TOKENS[isaClass]);
    this.#traits = Uint8Array.from(this.#flow.classes, (isaClass, row) =>
      traitsOf(code.rows[row]?.isa ?? "", isaClass),
    );
    this.#plainTokens = this.#tokens.map((mask, row) => ((this.#traits[row] ?? 0) & NEEDS_CARE ? 0 : mask));
  }

  /** Gives the wave's instructions their rows, as far as trace and code agree. */
  stitch(traced: TracedWave, rules: StitchRules, anomalies: Anomalies): void {
    const { wave } = traced;
    const entry = this.#flow.traced[this.#code.find(traced.entry) ?? NOWHERE] ?? NOWHERE;
    const firstJump = traced.jumps[0];
    if (entry === NOWHERE) {
      if (firstJump !== undefined) anomalies.note("indirect_jump");
      return;
    }
    const limit = Math.min(wave.length, traced.matchLimit);
    const { matched, skippedLines, traitsSeen, barriers, releases } = this.#walk(wave, entry, limit, rules);

    // The token of an indirect jump is also that of s_getpc, which goes nowhere.
    const isJump = (index: number): boolean => !/^s_get_?pc/.test(this.#code.rows[wave.row[index] ?? -1]?.isa ?? "");
    const jump = traced.jumps.find((index) => index < matched && isJump(index));
    if (jump !== undefined) wave.row.fill(NOWHERE, jump + 1, wave.length);
    if (jump !== undefined || traitsSeen & Trait.jump) anomalies.note("indirect_jump");
    else if (matched < limit || skippedLines > 0) anomalies.note("code_mismatch");
    if (traitsSeen & Trait.scaledMfma) anomalies.note("scaled_mfma");
    foldBarrierReleases(wave, releases);
    insertBarrierWaits(
      wave,
      barriers.filter(({ before }) => before <= (jump ?? Infinity)),
    );
    const isChance = skippedLines > Math.max(CHANCE_MATCH.skippedPerToken * matched, CHANCE_MATCH.minSkipped);
    if (isChance && jump === undefined) wave.row.fill(NOWHERE, 0, wave.length);
  }

  #walk(wave: Wave, entry: number, limit: number, { isRdna, omitsBarrierWaits }: StitchRules) {
    const { next, target } = this.#flow;
    const tokens = this.#tokens;
    const traitsByRow = this.#traits;
    const barriers: SilentBarrier[] = [];
    const releases: number[] = [];
    let [index, row, traitsSeen, skippedLines, skippedInARow, spareWaits] = [0, entry, 0, 0, 0, 0];
    while (index < limit && row !== NOWHERE) {
      const plainEnd = followPlainRows(wave.category, wave.row, index, limit, row, this.#plainTokens, next);
      if (plainEnd > index) {
        index = plainEnd;
        row = next[wave.row[index - 1] ?? 0] ?? NOWHERE;
        skippedInARow = 0;
        if (index === limit || row === NOWHERE) break;
      }
      const category = wave.category[index] ?? 0;
      const traits = traitsByRow[row] ?? 0;
      if (omitsBarrierWaits && traits & Trait.barrierWait && index > 0 && this.#leftNoToken(wave, index, row)) {
        barriers.push({ before: index, row });
        row = next[row] ?? NOWHERE;
        continue;
      }
      if (index > 0 && !((tokens[row] ?? 0) & (1 << category))) {
        // With no active lane, an instruction shows as an immediate, and the wait for it may not show at all.
        if (isRdna && category === Category.immediate && traits & Trait.mayBeSkipped) spareWaits++;
        else if (spareWaits > 0 && traits & Trait.waitcnt) spareWaits--;
        else if (traits & (Trait.branch | Trait.anchor) || ++skippedInARow > MAX_SKIPPED_LINES) break;
        else {
          skippedLines++;
          row = next[row] ?? NOWHERE;
          continue;
        }
      }
      wave.row[index++] = row;
      if (!isRdna && traits & Trait.barrier && category === Category.message) {
        // A trace may end while the wave waits for its release.
        if (index < limit && wave.category[index] === Category.immediate) releases.push(index++);
        else wave.category[index - 1] = Category.immediate;
      }
      traitsSeen |= traits;
      skippedInARow = 0;
      if (traits & Trait.jump) break;
      row = (traits & Trait.branch && category === Category.taken ? target[row] : next[row]) ?? NOWHERE;
    }
    return { matched: index, skippedLines, traitsSeen, barriers, releases };
  }

  /** True when the lines after an s_barrier_wait account for all the immediate tokens that come next. */
  #leftNoToken(wave: Wave, index: number, barrierRow: number): boolean {
    if (wave.category[index] !== Category.immediate) return true;
    let row = this.#flow.next[barrierRow] ?? NOWHERE;
    for (let at = index; at < wave.length && IMMEDIATE & (1 << (wave.category[at] ?? 0)); at++) {
      if (this.#tokens[row] !== IMMEDIATE) return false;
      row = this.#flow.next[row] ?? NOWHERE;
    }
    return true;
  }
}

/** Nearly all of a walk, in a loop that is quick to compile. Returns the index of the first token that it left. */
function followPlainRows(
  categories: Uint8Array,
  rows: Int32Array,
  first: number,
  limit: number,
  firstRow: number,
  tokens: Uint16Array,
  next: Int32Array,
): number {
  let index = first;
  for (let row = firstRow; index < limit && row !== NOWHERE; row = next[row] ?? NOWHERE) {
    if (!((tokens[row] ?? 0) & (1 << (categories[index] ?? 0)))) break;
    rows[index++] = row;
  }
  return index;
}

function traitsOf(isa: string, isaClass: IsaClass): number {
  const isWaitcnt = isa.startsWith("s_waitcnt");
  return (
    (isaClass === "branch" ? Trait.branch : 0) |
    (["smem", "vmem", "flat", "lds", "valu", "matrix"].includes(isaClass) ? Trait.mayBeSkipped : 0) |
    (isWaitcnt ? Trait.waitcnt : 0) |
    (isWaitcnt || (isa.includes("_load_") && !isa.startsWith("scratch_")) ? Trait.anchor : 0) |
    (isa.startsWith("s_barrier_wait") ? Trait.barrierWait : 0) |
    (isaClass === "barrier" ? Trait.barrier : 0) |
    (isIndirectJump(isa) ? Trait.jump : 0) |
    (isa.startsWith("v_mfma_scale") ? Trait.scaledMfma : 0)
  );
}
