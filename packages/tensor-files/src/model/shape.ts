import { at } from "@diag/stats";

export function elementCount(shape: readonly number[]): number {
  return shape.includes(0) ? 0 : shape.reduce((product, size) => product * size, 1);
}

/** The strides of a dense tensor whose last index moves fastest. */
export function rowMajorStrides(shape: readonly number[]): number[] {
  const strides = shape.map(() => 1);
  for (let axis = shape.length - 1; axis > 0; axis--) strides[axis - 1] = at(strides, axis) * Number(shape[axis]);
  return strides;
}

/** The strides of a dense tensor whose first index moves fastest, as in Fortran. */
export function columnMajorStrides(shape: readonly number[]): number[] {
  return rowMajorStrides(shape.toReversed()).reverse();
}

/** How many elements of storage lie between a tensor's first and last, both included. */
export function elementSpan(shape: readonly number[], strides: readonly number[]): number {
  if (shape.includes(0)) return 0;
  return shape.reduce((span, size, axis) => span + (size - 1) * at(strides, axis), 1);
}

/** Whether the elements lie in row-major order without gaps. */
export function isRowMajor(shape: readonly number[], strides: readonly number[]): boolean {
  return rowMajorStrides(shape).every((stride, axis) => shape[axis] === 1 || stride === strides[axis]);
}
