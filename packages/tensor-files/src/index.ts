export { type ByteSource, memorySource } from "./bytes/byte-source.ts";
export { decodeValues, denseBytes, toNumbers } from "./decode.ts";
export { DTYPE_INFO, DTYPES, type DType, isDType, partDtype } from "./dtype.ts";
export {
  openTensorFile,
  TENSOR_FORMATS,
  type TensorFile,
  type TensorFormat,
  tensorsIn,
  unreadableIn,
} from "./open-tensor-file.ts";
export {
  childName,
  childrenOf,
  holdsTensor,
  isSaved,
  listTensors,
  type NamedTensor,
  type Saved,
  type SavedEntries,
  type SavedValue,
} from "./saved-value.ts";
export { elementCount, elementSpan, isRowMajor, rowMajorStrides } from "./shape.ts";
export type { Shard, StoredTensor } from "./stored-tensor.ts";
export { loadTensor, storeTensor, type Tensor, type TensorData, typedData } from "./tensor.ts";
