import { DiagError } from "@diag/calls";
import { isDType, type Tensor } from "@diag/tensor-files";

type NestedNumbers = number | readonly NestedNumbers[];

/** A tensor of ONNX Runtime or transformers.js. */
interface RuntimeTensor {
  /** The type of its elements, such as "float32". */
  readonly type: string;
  /** The length of each axis, in elements. */
  readonly dims: readonly number[];
  /** The elements, in row-major order. */
  readonly data: ArrayLike<number> | ArrayLike<bigint>;
}

/** A tensor as diag has it, as ONNX Runtime and transformers.js do, a typed array, or nested arrays of numbers. */
export type TensorLike = Tensor | RuntimeTensor | Tensor["data"] | readonly NestedNumbers[];

/** Anything else is passed on, for `storeTensor` to refuse. */
export function toTensor(given: TensorLike, subject: string): Tensor {
  if (Array.isArray(given)) return fromArrays(given, subject);
  if (ArrayBuffer.isView(given)) {
    const dtype = given[Symbol.toStringTag].toLowerCase().replace(/^big|(clamped)?array$/g, "");
    return { dtype, shape: [given.length], data: given } as Tensor;
  }
  if (typeof given !== "object" || given === null || !("dims" in given)) return given as Tensor;
  const { type, dims, data } = given;
  if (!isDType(type)) throw new DiagError("invalid_tensor", `${subject}: "${type}" is not a known dtype`);
  if (Array.isArray(data)) return { dtype: "float64", shape: [...dims], data: Float64Array.from(data, Number) };
  return { dtype: type, shape: [...dims], data: data as Tensor["data"] };
}

function fromArrays(rows: readonly unknown[], subject: string): Tensor {
  const shape: number[] = [];
  let level = [rows] as readonly unknown[];
  for (let first = level[0]; Array.isArray(first) && shape.length <= 64; first = level[0]) {
    const { length } = first;
    if (!level.every((row) => Array.isArray(row) && row.length === length))
      throw new DiagError("invalid_tensor", `${subject}: its rows differ in length along dim ${shape.length}`);
    shape.push(length);
    level = level.flat();
  }
  if (level.every((value) => typeof value === "number"))
    return { dtype: "float64", shape, data: Float64Array.from(level) };
  throw new DiagError("invalid_tensor", `${subject}: holds something other than numbers`);
}
