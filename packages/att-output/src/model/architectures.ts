// What each GPU has, and what its matrix instructions cost.
// Register files and LDS: https://rocm.docs.amd.com/en/7.13.0-preview/reference/gpu-specs.html
// Wave slots and granules: https://github.com/llvm/llvm-project/blob/main/llvm/lib/Target/AMDGPU/Utils/AMDGPUBaseInfo.cpp,
// and AMDGPU.td above it for the GPUs with 1.5 times the registers
// HBM of gfx90a and gfx942: https://github.com/ROCm/ROCm/tree/develop/docs/conceptual/gpu-arch
// Matrix cycles: https://github.com/ROCm/amd_matrix_instruction_calculator, and for gfx950, at 4 cycles a pass,
// https://github.com/llvm/llvm-project/blob/main/llvm/lib/Target/AMDGPU/SISchedule.td

export interface Architecture {
  /** Of one SIMD. */
  readonly waveSlots: number;
  /** Of one SIMD, for waves of `lanes`. They are handed out in multiples of the granule. */
  readonly vgprs: number;
  readonly vgprGranule: number;
  readonly lanes: number;
  /** Left out where every wave has its own. */
  readonly sgprs?: number;
  /** Of the four SIMDs of a compute unit, or of a workgroup processor. */
  readonly ldsBytes: number;
  /** One compute unit's share of the peak bandwidth of HBM, at the peak clock: an estimate, as models differ. */
  readonly bytesPerCycle?: number;
  /** The fewest compute units that a shader engine of the family's full-size GPUs has. */
  readonly unitsPerEngine?: number;
}

export const SIMDS_PER_UNIT = 4;

const CDNA = { waveSlots: 8, vgprs: 512, vgprGranule: 8, lanes: 64, sgprs: 800, ldsBytes: 65_536 };
const GCN = { ...CDNA, waveSlots: 10, vgprs: 256, vgprGranule: 4 };
const RDNA = { waveSlots: 16, vgprs: 1024, vgprGranule: 16, lanes: 32, ldsBytes: 131_072 };

// The first match decides. A bare "gfx9" is given the roomiest of its family, so its limits are upper bounds.
const ARCHITECTURES: readonly (readonly [RegExp, Architecture])[] = [
  [/^gfx9(50)?$/, { ...CDNA, ldsBytes: 163_840, bytesPerCycle: 13, unitsPerEngine: 8 }],
  [/^gfx94[012]$/, { ...CDNA, bytesPerCycle: 8.3, unitsPerEngine: 8 }],
  [/^gfx90a$/, { ...CDNA, bytesPerCycle: 9, unitsPerEngine: 8 }],
  [/^gfx90[0-9c]$/, GCN],
  [/^gfx101\d$/, { ...RDNA, waveSlots: 20, vgprGranule: 8 }],
  [/^gfx(110[01]|1151|120[01])$/, { ...RDNA, vgprs: 1536, vgprGranule: 24 }],
  [/^gfx(103|110|115)\d$/, RDNA],
];

// The first match decides. The spelling tells the generation: from gfx940 on, "_" comes before the input type.
const MATRIX_CYCLES: readonly (readonly [instruction: RegExp, cycles: number, onGfx950?: number])[] = [
  [/^v_mfma_f64_16x16/, 32, 64],
  [/^v_mfma_f64_4x4/, 16],
  [/^v_mfma\w*_4x4x/, 8],
  // Formats 2 to 4 have 6 or 4 bits, and run at twice the rate if both operands have one.
  [/_16x16x128_f8f6f4 .*cbsz:[234] blgp:[234]/, 16],
  [/_32x32x64_f8f6f4 .*cbsz:[234] blgp:[234]/, 32],
  [/^v_mfma\w*_16x16x\d+([a-z]|_4b|_f32|_f8f6f4)/, 32],
  [/^v_mfma\w*_32x32x\d+([a-z]|_2b|_f32|_f8f6f4)/, 64],
  [/^v_s?mfma\w*_16x16x/, 16],
  [/^v_s?mfma\w*_32x32x/, 32],
];

export function architectureOf(target: string): Architecture | undefined {
  return ARCHITECTURES.find(([family]) => family.test(target))?.[1];
}

/** How long an MFMA holds the matrix pipe. A gfx9 trace shows only the cycles in which it issues. */
export function matrixCycles(isa: string, target: string): number {
  const [, cycles = 0, onGfx950 = cycles] = MATRIX_CYCLES.find(([instruction]) => instruction.test(isa)) ?? [];
  return target === "gfx950" ? onGfx950 : cycles;
}
