export { FILE_FORMATS, TENSOR_FORMATS, type TensorFormat } from "./formats/table.ts";
export { readSavedPickle } from "./formats/torch/interpret-pickle.ts";
export { type Chunk, fromChunks } from "./model/chunks.ts";
export { timesScale } from "./model/computed.ts";
export { decodeValues, denseBytes, toNumbers } from "./model/decode.ts";
export { DTYPE_INFO, DTYPES, type DType, isDType, partDtype } from "./model/dtype.ts";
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
  unreadableIn,
} from "./model/saved-value.ts";
export { elementCount, elementSpan, isRowMajor, rowMajorStrides } from "./model/shape.ts";
export { type Shard, type StoredTensor, storedTensor } from "./model/stored-tensor.ts";
export { loadTensor, storeTensor, type Tensor, type TensorData, typedData } from "./model/tensor.ts";
export {
  isTensorZip,
  openTensorFile,
  type TensorFile,
  tensorsIn,
} from "./open-tensor-file.ts";
