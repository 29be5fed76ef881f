export const DTYPES = [
  "float64",
  "float32",
  "float16",
  "bfloat16",
  "float8_e4m3fn",
  "float8_e4m3fnuz",
  "float8_e5m2",
  "float8_e5m2fnuz",
  "float8_e8m0fnu",
  "float4_e2m1fn_x2",
  "complex128",
  "complex64",
  "complex32",
  "int64",
  "int32",
  "int16",
  "int8",
  "uint64",
  "uint32",
  "uint16",
  "uint8",
  "bool",
] as const;

/** An element type, under its PyTorch name. */
export type DType = (typeof DTYPES)[number];

export interface DTypeInfo {
  readonly kind: "float" | "complex" | "integer" | "bool";
  /** The size of one element. */
  readonly bytes: number;
  /** Numbers per element: 2 for a complex number (real, imaginary) and for packed float4. */
  readonly values: 1 | 2;
  /** Stored mantissa bits; `Infinity` for exact types. */
  readonly mantissaBits: number;
}

const float = (bytes: number, mantissaBits: number): DTypeInfo => ({ kind: "float", bytes, values: 1, mantissaBits });
const complex = (part: DTypeInfo): DTypeInfo => ({ ...part, kind: "complex", bytes: 2 * part.bytes, values: 2 });
const integer = (bytes: number): DTypeInfo => ({ kind: "integer", bytes, values: 1, mantissaBits: Infinity });

export const DTYPE_INFO: Readonly<Record<DType, DTypeInfo>> = {
  float64: float(8, 52),
  float32: float(4, 23),
  float16: float(2, 10),
  bfloat16: float(2, 7),
  float8_e4m3fn: float(1, 3),
  float8_e4m3fnuz: float(1, 3),
  float8_e5m2: float(1, 2),
  float8_e5m2fnuz: float(1, 2),
  float8_e8m0fnu: float(1, 0),
  float4_e2m1fn_x2: { ...float(1, 1), values: 2 },
  complex128: complex(float(8, 52)),
  complex64: complex(float(4, 23)),
  complex32: complex(float(2, 10)),
  int64: integer(8),
  int32: integer(4),
  int16: integer(2),
  int8: integer(1),
  uint64: integer(8),
  uint32: integer(4),
  uint16: integer(2),
  uint8: integer(1),
  bool: { ...integer(1), kind: "bool" },
};

export function isDType(name: string): name is DType {
  return Object.hasOwn(DTYPE_INFO, name);
}

/** The dtype of a complex number's two parts; any other dtype is its own. */
export function partDtype(dtype: DType): DType {
  if (dtype === "complex128") return "float64";
  if (dtype === "complex64") return "float32";
  return dtype === "complex32" ? "float16" : dtype;
}
