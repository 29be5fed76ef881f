/**
 * What an opcode does, whatever the width of its operand. The comment names the fields of `PickleScanner`
 * that the token sets.
 */
export const Token = {
  Stop: 0,
  Mark: 1,
  None: 2,
  True: 3,
  False: 4,
  /** `value` */
  Int: 5,
  /** `start`, `end`: little-endian two's complement */
  Long: 6,
  /** `value` */
  Float: 7,
  /** `start`, `end`: UTF-8 */
  Text: 8,
  /** `start`, `end` */
  Bytes: 9,
  /** `start`, `end` */
  ByteArray: 10,
  EmptyList: 11,
  EmptyDict: 12,
  EmptySet: 13,
  /** `value`: how many items, 0 to 3 */
  ShortTuple: 14,
  Tuple: 15,
  FrozenSet: 16,
  Append: 17,
  Appends: 18,
  SetItem: 19,
  SetItems: 20,
  AddItems: 21,
  /** `value`: the memo slot */
  Put: 22,
  /** `value`: the memo slot */
  Get: 23,
  Pop: 24,
  PopMark: 25,
  Dup: 26,
  /** `start`, `end`: "module\nname" */
  Global: 27,
  StackGlobal: 28,
  Reduce: 29,
  NewObject: 30,
  NewObjectWithKeywords: 31,
  Build: 32,
  PersistentId: 33,
} as const;

export type Token = (typeof Token)[keyof typeof Token];

/** The tokens of the opcodes that have no operand, by opcode. Names are those of CPython's `pickletools`. */
export const BARE_OPCODES: ReadonlyMap<number, Token> = new Map([
  [0x2e, Token.Stop], // STOP
  [0x28, Token.Mark], // MARK
  [0x4e, Token.None], // NONE
  [0x88, Token.True], // NEWTRUE
  [0x89, Token.False], // NEWFALSE
  [0x5d, Token.EmptyList], // EMPTY_LIST
  [0x7d, Token.EmptyDict], // EMPTY_DICT
  [0x8f, Token.EmptySet], // EMPTY_SET
  [0x74, Token.Tuple], // TUPLE
  [0x91, Token.FrozenSet], // FROZENSET
  [0x61, Token.Append], // APPEND
  [0x65, Token.Appends], // APPENDS
  [0x73, Token.SetItem], // SETITEM
  [0x75, Token.SetItems], // SETITEMS
  [0x90, Token.AddItems], // ADDITEMS
  [0x30, Token.Pop], // POP
  [0x31, Token.PopMark], // POP_MARK
  [0x32, Token.Dup], // DUP
  [0x93, Token.StackGlobal], // STACK_GLOBAL
  [0x52, Token.Reduce], // REDUCE
  [0x81, Token.NewObject], // NEWOBJ
  [0x92, Token.NewObjectWithKeywords], // NEWOBJ_EX
  [0x62, Token.Build], // BUILD
  [0x51, Token.PersistentId], // BINPERSID
]);
