import { at } from "@diag/stats";
import { elementCount, rowMajorStrides } from "@diag/tensor-files";
import { indexes } from "../../model/number-lists.ts";
import { floatRepr, padExponent } from "../../model/python-repr.ts";
import type { View } from "../../model/view.ts";
import { isExactType } from "../numerics/measure.ts";
import { readNumbers } from "../numerics/read-view.ts";

const WHOLE_ELEMENTS = 200;
const CORNER = 5;

/** A small tensor whole, or a corner of a large one, in the manner of PyTorch's printout. */
export function sampleOf(view: View): string {
  const { shape } = view;
  const isSmall = elementCount(shape) < WHOLE_ELEMENTS;
  if (elementCount(shape) === 0) return "tensor([])";
  const strides = rowMajorStrides(shape);
  const format = (value: number): string => {
    if (!Number.isFinite(value)) return floatRepr(value);
    if (isExactType(view.dtype)) return String(value);
    return value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e5)
      ? value.toFixed(4)
      : padExponent(value.toExponential(4));
  };
  const print = (axis: number, start: number): string => {
    const size = shape[axis] ?? 1;
    const shown = isSmall ? size : Math.min(size, axis >= shape.length - 2 ? CORNER : 1);
    const items =
      axis >= shape.length - 1
        ? Array.from(readNumbers(view, start, shown), format)
        : indexes(shown).map((index) => print(axis + 1, start + index * at(strides, axis)));
    const joined = [...items, ...(shown < size ? ["..."] : [])].join(
      axis >= shape.length - 1 ? ", " : `,\n${" ".repeat(8 + axis)}`,
    );
    return shape.length === 0 ? joined : `[${joined}]`;
  };
  return `tensor(${print(0, 0)})`;
}
