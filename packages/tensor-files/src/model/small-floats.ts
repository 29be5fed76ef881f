// Floats of 16 bits or fewer are decoded through a table of every bit pattern.

interface FloatLayout {
  readonly exponentBits: number;
  readonly mantissaBits: number;
  readonly bias: number;
  /** Which codes are no ordinary number: IEEE's top exponent, the all-ones code, the code of -0, or none. */
  readonly specials: "ieee" | "all_ones" | "negative_zero" | "none";
}

const LAYOUTS = {
  float16: { exponentBits: 5, mantissaBits: 10, bias: 15, specials: "ieee" },
  float8_e4m3fn: { exponentBits: 4, mantissaBits: 3, bias: 7, specials: "all_ones" },
  float8_e4m3fnuz: { exponentBits: 4, mantissaBits: 3, bias: 8, specials: "negative_zero" },
  float8_e5m2: { exponentBits: 5, mantissaBits: 2, bias: 15, specials: "ieee" },
  float8_e5m2fnuz: { exponentBits: 5, mantissaBits: 2, bias: 16, specials: "negative_zero" },
  float4_e2m1fn_x2: { exponentBits: 2, mantissaBits: 1, bias: 1, specials: "none" },
} as const satisfies Record<string, FloatLayout>;

export type SmallFloat = keyof typeof LAYOUTS | "bfloat16" | "float8_e8m0fnu";

const tables = new Map<SmallFloat, Float32Array>();

/** The value of each code. For float4, a code is one nibble. */
export function valuesByCode(dtype: SmallFloat): Float32Array {
  const table = tables.get(dtype) ?? buildTable(dtype);
  tables.set(dtype, table);
  return table;
}

function buildTable(dtype: SmallFloat): Float32Array {
  if (dtype === "bfloat16") return new Float32Array(new Uint32Array(2 ** 16).map((_, code) => code << 16).buffer);
  if (dtype === "float8_e8m0fnu") return new Float32Array(256).map((_, code) => (code < 255 ? 2 ** (code - 127) : NaN));
  const layout: FloatLayout = LAYOUTS[dtype];
  return new Float32Array(2 << (layout.exponentBits + layout.mantissaBits)).map((_, code) => decode(code, layout));
}

function decode(code: number, { exponentBits, mantissaBits, bias, specials }: FloatLayout): number {
  const signBit = 1 << (exponentBits + mantissaBits);
  const magnitude = code & (signBit - 1);
  const exponent = magnitude >> mantissaBits;
  const fraction = (magnitude & ((1 << mantissaBits) - 1)) / (1 << mantissaBits);
  const sign = code & signBit ? -1 : 1;
  if (specials === "ieee" && exponent === (1 << exponentBits) - 1) return fraction === 0 ? sign * Infinity : NaN;
  if (specials === "all_ones" && magnitude === signBit - 1) return NaN;
  if (specials === "negative_zero" && code === signBit) return NaN;
  return sign * (exponent === 0 ? fraction * 2 ** (1 - bias) : (1 + fraction) * 2 ** (exponent - bias));
}
