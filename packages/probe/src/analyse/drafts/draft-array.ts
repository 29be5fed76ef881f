import { toJsonNumber } from "@diag/calls";
import { concatBytes } from "@diag/io";
import { DTYPE_INFO, type DType, denseBytes, toNumbers } from "@diag/tensor-files";
import { latin1fromString } from "@exodus/bytes/single-byte.js";
import type { Leaf } from "../../model/probe-input.ts";
import type { ArrayItem } from "../../model/record.ts";
import type { Drafting } from "./drafting.ts";

const NUMPY_KINDS: Readonly<Record<string, string>> = { float: "f", complex: "c", int: "i", uint: "u", bool: "b" };
const NPY_ALIGNMENT = 64;

/** An array's statistics, and its npy file. Dtypes that NumPy lacks are widened to float32, which holds them exactly. */
export function draftArray({ path, tensor }: Leaf, key: string, drafting: Drafting): ArrayItem {
  const { dtype, shape } = tensor;
  const values = toNumbers(tensor);
  const file = drafting.addFile(key, "npy", async () => {
    const descr = numpyDescr(dtype);
    if (descr !== undefined) return npyFile(descr, shape, denseBytes(tensor));
    const widened = new Uint8Array(Float32Array.from(values).buffer);
    if (DTYPE_INFO[dtype].kind === "complex") return npyFile("<c8", shape, widened);
    return npyFile("<f4", DTYPE_INFO[dtype].values === 2 ? [...shape, 2] : shape, widened);
  });
  return { type: "array", file, path, dtype, shape: [...shape], ...statisticsOf(values) };
}

export function statisticsOf(
  values: Iterable<number> & ArrayLike<number>,
): Pick<ArrayItem, "nan" | "inf" | "minusInf" | "min" | "max" | "mean"> {
  let [min, max, sum, nan, inf, minusInf] = [Infinity, -Infinity, 0, 0, 0, 0];
  for (const value of values) {
    if (value === -Infinity) minusInf++;
    if (Number.isNaN(value)) nan++;
    else if (!Number.isFinite(value)) inf++;
    else {
      min = Math.min(min, value);
      max = Math.max(max, value);
      sum += value;
    }
  }
  const finite = values.length - nan - inf;
  const statistic = (value: number): ArrayItem["mean"] => (finite > 0 ? toJsonNumber(value) : null);
  return {
    nan,
    inf,
    ...(minusInf > 0 && { minusInf }),
    min: statistic(min),
    max: statistic(max),
    mean: statistic(sum / finite),
  };
}

function numpyDescr(dtype: DType): string | undefined {
  const kind = NUMPY_KINDS[/^([a-z]+)\d*$/.exec(dtype)?.[1] ?? ""];
  const { bytes } = DTYPE_INFO[dtype];
  return kind === undefined || dtype === "complex32" ? undefined : `${bytes === 1 ? "|" : "<"}${kind}${bytes}`;
}

function npyFile(descr: string, shape: readonly number[], data: Uint8Array): Uint8Array {
  const start = latin1fromString("\x93NUMPY\x01\x00\x00\x00");
  const dict = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${shape.map((size) => `${size}, `).join("")}), }`;
  const headerBytes = Math.ceil((start.length + dict.length + 1) / NPY_ALIGNMENT) * NPY_ALIGNMENT - start.length;
  start.set([headerBytes & 0xff, headerBytes >> 8], 8);
  return concatBytes([start, latin1fromString(`${dict.padEnd(headerBytes - 1)}\n`), data]);
}
