// PyTorch pickles a tensor as a call to one of the `_rebuild_*` functions in torch/_utils.py.
// Source: https://github.com/pytorch/pytorch/blob/main/torch/_utils.py
import { DiagError } from "@diag/calls";
import type { Bytes } from "@diag/io";
import { PyFloat, PyGlobal, PyObject, type PyPersistentId, PyTuple, type PyValue } from "@diag/pickle";
import { byteSwapped, mapBytes } from "../../bytes/views.ts";
import { DTYPE_INFO, type DType, isDType, partDtype } from "../../model/dtype.ts";
import { childrenOf, isSaved, type SavedValue } from "../../model/saved-value.ts";
import { type StoredTensor, storedTensor } from "../../model/stored-tensor.ts";
import { densified, dequantized } from "./computed-tensors.ts";
import { parseStorageId, type Storages } from "./storage.ts";
import { unwrap, withAttributes } from "./subclasses.ts";

/** The tensor that `call` would build, or `undefined` if it is no such call. */
export function rebuildTensor(
  call: PyObject,
  storages: Storages,
  convert: (value: PyValue) => SavedValue,
): SavedValue | undefined {
  const { args } = call;
  const unsupported = (what: string): DiagError => new DiagError("unsupported", `${storages.name}: holds ${what}`);
  switch (call.path) {
    case "torch._utils._rebuild_tensor":
    case "torch._utils._rebuild_tensor_v2":
      return withSignBits(denseTensor(args, storages), args[6]);
    case "torch._utils._rebuild_tensor_v3":
      return withSignBits(denseTensor(args, storages, dtypeOf(args[6], storages.name)), args[7]);
    case "torch._utils._rebuild_parameter":
    case "torch._utils._rebuild_parameter_with_state":
      // Attributes are dropped, but a legacy file's layout depends on the storages among them.
      convert(args[3] ?? null);
      return convert(args[0] ?? null);
    case "torch._tensor._rebuild_from_type":
    case "torch._tensor._rebuild_from_type_v2": {
      const [inner, state] = [new PyObject(args[0] ?? null, itemsOf(args[2])), convert(args[3] ?? null)];
      const className = args[1] instanceof PyGlobal ? args[1].path : "tensor subclass";
      if (inner.path !== "torch._utils._rebuild_wrapper_subclass")
        return withAttributes(convert(inner), className, state);
      const [, dtype, shape] = inner.args;
      const wrapper = {
        className,
        dtype: dtype instanceof PyGlobal ? dtype.name : "",
        shape: sizesOf(convert(shape ?? null)),
      };
      return unwrap(wrapper, state, storages.name);
    }
    case "torch._utils._rebuild_wrapper_subclass":
      throw unsupported("a tensor subclass without data; save a plain tensor");
    // XLA, MTIA and MAIA devices have no storage, so a copy on the CPU is saved.
    case "torch._utils._rebuild_device_tensor_from_cpu_tensor":
    case "torch._utils._rebuild_device_tensor_from_numpy":
    case "torch._utils._rebuild_xla_tensor":
      return convert(args[0] ?? null);
    case "torch._utils._rebuild_qtensor": {
      const stored = denseTensor(args, storages);
      const [, scale, zeroPoint] = itemsOf(args[4]);
      if (scale instanceof PyFloat && typeof zeroPoint === "number") return dequantized(stored, scale.value, zeroPoint);
      throw unsupported("a tensor quantized per channel; save its dequantize()");
    }
    case "torch._utils._rebuild_sparse_tensor": {
      const [indices, values, size] = childrenOf(convert(args[1] ?? null)).map(([, part]) => part);
      if (isSaved(indices, "tensor") && isSaved(values, "tensor") && isSaved(size, "size")) {
        return densified(indices, values, sizesOf(size));
      }
      throw unsupported("a sparse tensor in a layout other than COO; save its to_dense()");
    }
    case "torch._utils._rebuild_meta_tensor_no_storage": {
      const described = `${dtypeOf(args[0], storages.name)} [${itemsOf(args[1]).map(numberOrNaN).join(", ")}]`;
      throw unsupported(`a tensor on the meta device (${described}), which has no data`);
    }
    default:
      return undefined;
  }
}

/** A storage that was saved without a tensor, as a flat one. */
export function rebuildStorage(reference: PyPersistentId, storages: Storages): StoredTensor {
  const { byteLength, dtype } = parseStorageId(reference, storages.name);
  return denseTensor([reference, 0, new PyTuple([byteLength / DTYPE_INFO[dtype].bytes]), new PyTuple([1])], storages);
}

function denseTensor([reference, offset, shape, strides]: readonly PyValue[], storages: Storages, named?: DType) {
  const id = parseStorageId(reference, storages.name);
  const dtype = named ?? id.dtype;
  const bytes = storages.open(id);
  if (!(shape instanceof PyTuple)) throw new DiagError("wrong_format", `${storages.name}: a tensor has no shape`);
  return storedTensor({
    dtype,
    shape: shape.items.map(numberOrNaN),
    strides: itemsOf(strides).map(numberOrNaN),
    offset: numberOrNaN(offset),
    storage: storages.bigEndian ? byteSwapped(bytes, dtype) : bytes,
  });
}

/** `conj()` and some views of it only set a flag, and leave the stored signs as they were. */
function withSignBits(tensor: StoredTensor, flags: PyValue | undefined): StoredTensor {
  if (!(flags instanceof Map)) return tensor;
  const { kind, bytes } = DTYPE_INFO[tensor.dtype];
  let { storage } = tensor;
  if (flags.get("conj") === true && kind === "complex") storage = flipSigns(storage, bytes);
  if (flags.get("neg") === true) {
    if (kind !== "float" && kind !== "complex") {
      throw new DiagError("unsupported", `${storage.name}: holds a negated view of integers; save its resolve_neg()`);
    }
    storage = flipSigns(storage, DTYPE_INFO[partDtype(tensor.dtype)].bytes);
  }
  return { ...tensor, storage };
}

/** Flips the top bit of every `width` bytes. */
function flipSigns(storage: Bytes, width: number): Bytes {
  return mapBytes(storage, (bytes) => {
    for (let at = width - 1; at < bytes.length; at += width) bytes[at] = (bytes[at] ?? 0) ^ 0x80;
  });
}

function dtypeOf(value: PyValue | undefined, subject: string): DType {
  const name = value instanceof PyGlobal ? value.name : "none";
  if (isDType(name)) return name;
  throw new DiagError("unsupported", `${subject}: holds a tensor of the unknown dtype ${name}`);
}

function sizesOf(sizes: SavedValue): number[] {
  return childrenOf(sizes).map(([, size]) => numberOrNaN(size));
}

export function itemsOf(value: PyValue | undefined): readonly PyValue[] {
  return value instanceof PyTuple ? value.items : [];
}

/** Anything but a number becomes NaN, which `storedTensor` refuses. */
export function numberOrNaN(value: unknown): number {
  return typeof value === "number" ? value : NaN;
}
