export { PickleMachine } from "./machine.ts";
export { type Pickle, readPickle } from "./read-pickle.ts";
export { PickleScanner } from "./scanner.ts";
export { Token } from "./token.ts";
export {
  PyByteArray,
  type PyDict,
  PyFloat,
  PyFrozenSet,
  PyGlobal,
  PyObject,
  PyPersistentId,
  PyTuple,
  type PyValue,
} from "./values.ts";
