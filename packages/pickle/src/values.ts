/**
 * A Python value. `None` is `null`, an `int` is a number (a bigint beyond 2^53), `bytes` is a view into the input,
 * a `list` is an array, a `dict` is a Map and a `set` is a Set. Values can be shared and cyclic, so code that
 * walks them must track where it has been.
 */
export type PyValue =
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | PyValue[]
  | PyDict
  | Set<PyValue>
  | PyFloat
  | PyTuple
  | PyFrozenSet
  | PyByteArray
  | PyGlobal
  | PyObject
  | PyPersistentId;

export type PyDict = Map<PyValue, PyValue>;

/** A `float`, boxed so that 2.0 differs from 2. */
export class PyFloat {
  readonly kind = "float";
  readonly value: number;

  constructor(value: number) {
    this.value = value;
  }
}

export class PyTuple {
  readonly kind = "tuple";
  readonly items: readonly PyValue[];

  constructor(items: readonly PyValue[]) {
    this.items = items;
  }
}

export class PyFrozenSet {
  readonly kind = "frozenset";
  readonly items: readonly PyValue[];

  constructor(items: readonly PyValue[]) {
    this.items = items;
  }
}

export class PyByteArray {
  readonly kind = "bytearray";
  readonly bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }
}

/** The name of a class, function or constant. Nothing is imported. */
export class PyGlobal {
  readonly kind = "global";
  /** Python 2's `__builtin__`, which protocol 2 writes, is given as `builtins`. */
  readonly module: string;
  readonly name: string;

  constructor(module: string, name: string) {
    this.module = module === "__builtin__" ? "builtins" : module;
    this.name = name;
  }

  /** Such as "torch._utils._rebuild_tensor_v2". */
  get path(): string {
    return `${this.module}.${this.name}`;
  }
}

/** A call that Python would make, and all that the pickle does to its result. Nothing is called. */
export class PyObject {
  readonly kind = "object";
  readonly callable: PyValue;
  readonly args: readonly PyValue[];
  readonly keywords: PyDict | undefined;
  /** What `__setstate__` would get, or the attributes. */
  state: PyValue | undefined = undefined;
  /** Appended items, as of a `deque` or a subclass of `list`. */
  readonly items: PyValue[] = [];
  /** Assigned items, as of an `OrderedDict`. */
  readonly entries: PyDict = new Map();

  constructor(callable: PyValue, args: readonly PyValue[], keywords?: PyDict) {
    this.callable = callable;
    this.args = args;
    this.keywords = keywords;
  }

  /** The callable's dotted name, where it is a global. */
  get path(): string | undefined {
    return this.callable instanceof PyGlobal ? this.callable.path : undefined;
  }
}

/** A reference to data outside the pickle, such as a tensor's storage. */
export class PyPersistentId {
  readonly kind = "persistent_id";
  readonly id: PyValue;

  constructor(id: PyValue) {
    this.id = id;
  }
}
