// NumPy arrays and scalars inside a torch.save file carry their bytes in the pickle itself.
import { DiagError } from "@diag/calls";
import { memoryBytes } from "@diag/io";
import { PyByteArray, PyObject, type PyValue } from "@diag/pickle";
import { toNumbers } from "../../model/decode.ts";
import { DTYPE_INFO } from "../../model/dtype.ts";
import type { SavedValue } from "../../model/saved-value.ts";
import type { StoredTensor } from "../../model/stored-tensor.ts";
import { loadTensor } from "../../model/tensor.ts";
import { numpyArray } from "../npy.ts";
import { itemsOf, numberOrNaN } from "./rebuild-tensor.ts";

/** The array or number that `call` would build, or `undefined` if it is no such call. */
export function rebuildNumpy({ path, args, state }: PyObject, subject: string): SavedValue | undefined {
  const array = (
    type: PyValue | undefined,
    shape: PyValue | undefined,
    fortran: boolean,
    data: PyValue | undefined,
  ) => {
    const bytes = data instanceof PyByteArray ? data.bytes : data;
    if (!(bytes instanceof Uint8Array)) {
      throw new DiagError("unsupported", `${subject}: holds a NumPy array of Python objects, not of numbers`);
    }
    return numpyArray(descrOf(type), itemsOf(shape).map(numberOrNaN), fortran, memoryBytes(bytes, subject));
  };
  // NumPy 2 renamed `core`.
  switch (path?.replace("numpy.core.", "numpy._core.")) {
    case "numpy._core.multiarray._reconstruct": {
      const [, shape, type, fortran, data] = itemsOf(state);
      return array(type, shape, fortran === true, data);
    }
    case "numpy._core.numeric._frombuffer":
      if (args[3] !== "C" && args[3] !== "F") {
        throw new DiagError("unsupported", `${subject}: holds a NumPy array that is neither in C nor in Fortran order`);
      }
      return array(args[1], args[2], args[3] === "F", args[0]);
    case "numpy._core.multiarray.scalar":
      // Strings, dates and the like stay inert objects.
      return /^.[biufc]\d/.test(descrOf(args[0])) ? scalarOf(array(args[0], undefined, false, args[1])) : undefined;
    default:
      return undefined;
  }
}

/** A pickled dtype is a call with ("f4", ...), and a state whose second item is the byte order. */
function descrOf(type: PyValue | undefined): string {
  if (!(type instanceof PyObject)) return "";
  return [itemsOf(type.state)[1], type.args[0]].filter((part) => typeof part === "string").join("");
}

function scalarOf(stored: StoredTensor): SavedValue {
  const tensor = loadTensor(stored);
  const [value = 0, imaginary = 0] = toNumbers(tensor);
  switch (DTYPE_INFO[tensor.dtype].kind) {
    case "bool":
      return value !== 0;
    case "integer":
      return Number.isSafeInteger(value) ? value : (tensor.data[0] ?? value);
    case "complex":
      return { kind: "complex", real: value, imaginary };
    case "float":
      return { kind: "float", value };
  }
}
