/** What an instruction is, judged by its text. */
export const ISA_CLASSES = [
  "matrix",
  "valu",
  "salu",
  "smem",
  "vmem",
  "flat",
  "lds",
  "bvh",
  "branch",
  "wait",
  "barrier",
  "end",
  "control",
  "silent",
] as const;

/** `control` is nops, messages and the like. `silent` leaves no token in a trace; unknown text counts as that. */
export type IsaClass = (typeof ISA_CLASSES)[number];

const CONTROL =
  "nop|sleep|wakeup|sendmsg|setprio |set_inst|inst_prefetch|setkill|version|trap|icache_inv|dcache_inv|" +
  "incperf|decperf|sethalt|setvskip|ttrace|clause|monitor";

// The first match decides.
const CLASS_PATTERNS: readonly (readonly [IsaClass, RegExp])[] = [
  ["matrix", /^v_(mfma|smfma|wmma|swmma)/],
  ["valu", /^v_/],
  ["silent", /^(s_delay|s_wait_alu|s_wait_dep|s_set_vgpr|buffer_nop)/],
  ["branch", /^s_c?branch/],
  ["wait", /^s_wait/],
  ["barrier", /^s_barrier/],
  ["end", /^s_endpgm/],
  ["control", new RegExp(`^s_(${CONTROL})`)],
  ["smem", /^s_(load|buffer|atomic|atc|scratch|store|dcache|memrealtime|prefetch)/],
  ["salu", /^s_/],
  ["bvh", /^image_bvh/],
  ["vmem", /^(buffer|tbuffer|global|scratch|image|cluster|tensor)_/],
  ["flat", /^flat_/],
  ["lds", /^l?ds_/],
];

export function classify(isa: string): IsaClass {
  return CLASS_PATTERNS.find(([, pattern]) => pattern.test(isa))?.[0] ?? "silent";
}

/** How far a taken branch goes from its own address. Its last word is a signed 16-bit count of dwords. */
export function branchDistance(isa: string): number | undefined {
  const offset = /\s(-?\d+)\s*$/.exec(isa)?.[1];
  return offset === undefined ? undefined : 4 + 4 * ((Number(offset) << 16) >> 16);
}

/** True for a jump or call whose target the trace must supply. */
export function isIndirectJump(isa: string): boolean {
  return /^s_(set_?pc|swap_?pc|call|rfe|add_pc)/.test(isa);
}

/** Before gfx940, scratch memory is reached through the buffer in s[0:3]. */
export function isScratchAccess(isa: string): boolean {
  return /^scratch_|^buffer_(load|store)\w+ \S+ off, s\[0:3\], (0|s3[23])\b/.test(isa);
}

/** These move values between lanes through the LDS unit, and touch no memory. */
export function isShuffle(isa: string): boolean {
  return /^ds_(b?permute|swizzle)/.test(isa);
}

/** The opcode, without the suffix of its encoding. */
export function mnemonicOf(isa: string): string {
  return isa.replace(/(_e32|_e64)?(\s.*)?$/s, "");
}

export function isStore(isa: string): boolean {
  return /^(global|t?buffer|flat|scratch|image)_(store|atomic)/.test(isa);
}

/** What a load or store of global memory moves for each lane, or 0 for any other instruction. */
export function bytesPerLane(isa: string): number {
  const width = /^(?:global|buffer|flat)_(?:load|store)_(\w+)/.exec(isa)?.[1];
  if (width === undefined || isScratchAccess(isa)) return 0;
  if (/byte|short/.test(width)) return width.includes("byte") ? 1 : 2;
  return Number(/[biu](\d+)$/.exec(width)?.[1] ?? 0) / 8 || 4 * Number(/x(\d)/.exec(width)?.[1] ?? 1);
}

/** The multiply-adds of a matrix instruction, or 0 for any other. */
export function multiplyAdds(isa: string): number {
  const [, m = 0, n = 0, k = 0, blocks = 1] = /^v_\w+?_(\d+)x(\d+)x(\d+)(?:_(\d+)b_)?/.exec(isa) ?? [];
  return Number(m) * Number(n) * Number(k) * Number(blocks);
}
