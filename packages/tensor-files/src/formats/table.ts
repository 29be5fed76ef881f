import { gguf } from "./gguf/gguf.ts";
import { npy } from "./npy.ts";
import { npz } from "./npz.ts";
import { safetensors } from "./safetensors.ts";
import { torchLegacy } from "./torch/legacy-container.ts";
import { torchZip } from "./torch/zip-container.ts";

/** The files that hold tensors. The first row to recognise one reads it. */
export const FILE_FORMATS = [torchZip, torchLegacy, safetensors, npy, npz, gguf] as const;

export type TensorFormat = (typeof FILE_FORMATS)[number]["id"];
export const TENSOR_FORMATS: readonly TensorFormat[] = FILE_FORMATS.map(({ id }) => id);
