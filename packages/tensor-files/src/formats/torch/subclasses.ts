// A subclass of Tensor is pickled as `_rebuild_from_type_v2(rebuild, class, arguments, attributes)`. A wrapper
// subclass, such as DTensor, has no storage of its own: its values lie in its attributes.
// Source: `Tensor.__reduce_ex__` in https://github.com/pytorch/pytorch/blob/main/torch/_tensor.py
import { DiagError } from "@diag/calls";
import {
  childrenOf,
  holdsTensor,
  isSaved,
  listTensors,
  type SavedEntries,
  type SavedValue,
  unreadableIn,
} from "../../model/saved-value.ts";
import { localShard } from "./dtensor.ts";

const PLAIN_CLASSES = ["torch.Tensor", "torch.nn.parameter.Parameter"];

/** A subclass with a storage. Tensors among its attributes, such as a scale, may be part of its value. */
export function withAttributes(data: SavedValue, className: string, state: SavedValue): SavedValue {
  if (!isSaved(data, "tensor") || PLAIN_CLASSES.includes(className)) return data;
  const [unreadable] = unreadableIn(state);
  if (unreadable) throw unreadable;
  const inside = listTensors({ kind: "dict", entries: attributesOf(state) });
  return inside.length > 0 ? { ...data, attributes: new Map(inside.map(({ name, tensor }) => [name, tensor])) } : data;
}

/** The tensor inside a wrapper, if that is all that it holds. Else an object of its parts, each to be compared. */
export function unwrap(
  wrapper: { className: string; dtype: string; shape: readonly number[] },
  state: SavedValue,
  subject: string,
): SavedValue {
  const { className, dtype, shape } = wrapper;
  const entries = attributesOf(state);
  const local = entries.get("_local_tensor");
  if (isSaved(local, "tensor") && entries.has("_spec")) return localShard(local, shape, entries.get("_spec"));
  if (!holdsTensor(state)) {
    throw new DiagError("unsupported", `${subject}: holds a ${className} without data; save a plain tensor`);
  }
  const [only, ...others] = [...entries.values()].filter((value) => value !== null && typeof value !== "boolean");
  const isAll =
    others.length === 0 && isSaved(only, "tensor") && only.dtype === dtype && `${only.shape}` === `${shape}`;
  return isAll ? only : { kind: "object", className, entries };
}

/** Python gives a dict, or with `__slots__` a pair of `__dict__` and the slots. A class may give anything. */
function attributesOf(state: SavedValue): SavedEntries {
  const parts = isSaved(state, "tuple") ? state.items : [state];
  if (parts.every((part) => part === null || isSaved(part, "dict"))) return new Map(parts.flatMap(childrenOf));
  return new Map([["state", state]]);
}
