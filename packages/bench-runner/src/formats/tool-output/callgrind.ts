// A callgrind file is `key: value` lines around a body. In the body, `fn=(7) name` sets the current function and
// defines an id that later stands alone; a cost line is positions, then one count for each name in `events:`.
// The cost line after `calls=` belongs to the callee. Cachegrind's files are the same without ids and calls.
// https://valgrind.org/docs/manual/cl-format.html
import { DiagError } from "@diag/calls";

export interface Profile {
  /** The program and its arguments. */
  readonly command: string;
  readonly instructions: number;
  /** Each function's own instructions. */
  readonly functions: Map<string, number>;
}

export function parseCallgrind(text: string, path: string): Profile {
  const functions = new Map<string, number>();
  const nameById = new Map<string, string>();
  let [positions, column, current, isCallCost] = [1, -1, "", false];
  let instructions: number | undefined;
  let command = "";

  for (const line of text.split(/\r?\n/)) {
    if (/^[\d+*-]/.test(line)) {
      const count = isCallCost ? 0 : Number(line.split(" ")[positions + column] ?? 0);
      if (count > 0) functions.set(current, (functions.get(current) ?? 0) + count);
      isCallCost = false;
      continue;
    }
    const [, key, value = ""] = /^(\w+)[=:] *(.*)$/.exec(line) ?? [];
    const words = value.trim().split(/ +/);
    if (key === "calls") isCallCost = true;
    else if (key === "fn") current = functionName(value, nameById);
    else if (key === "cfn") functionName(value, nameById);
    else if (key === "cmd") command = value;
    else if (key === "positions") positions = words.length;
    else if (key === "events") column = words.indexOf("Ir");
    else if (key === "summary") instructions = Number(words[column]);
  }
  if (instructions === undefined || !Number.isSafeInteger(instructions)) {
    throw new DiagError("truncated", `${path}: has no count of instructions. Was valgrind killed?`);
  }
  return { command, instructions, functions };
}

function functionName(value: string, nameById: Map<string, string>): string {
  const [, id, defined] = /^\((\d+)\)(?: (.*))?$/.exec(value) ?? [];
  if (id === undefined) return value;
  // Callgrind spells a function's recursive calls "name'2". Code without symbols is named by an address,
  // which moves from build to build.
  if (defined) nameById.set(id, /^0x[0-9a-f]+('\d+)?$/.test(defined) ? "(no symbol)" : defined.replace(/'\d+$/, ""));
  return nameById.get(id) ?? "(no symbol)";
}
