// Users bring patterns written for Python's `re`. They are rewritten for JavaScript, and what has no equivalent
// is refused by name, so that no pattern silently means something else.
import { DiagError } from "@diag/calls";

const WORD = String.raw`\p{L}\p{N}_`;
const ESCAPES: Readonly<Record<string, string>> = {
  A: String.raw`(?<![\s\S])`,
  Z: String.raw`(?![\s\S])`,
  z: String.raw`(?![\s\S])`,
  a: String.raw`\x07`,
};

const REFUSED: readonly (readonly [opening: RegExp, name: string])[] = [
  [/^\(\?>/, "an atomic group (?>...)"],
  [/^\(\?\(/, "a conditional group (?(...)...)"],
  [/^\(\?[aiLmsux-]+:/, "a scoped flag such as (?i:...)"],
  [/^\(\?[aiLmsux]+\)/, "a flag such as (?i) anywhere but at the start"],
  [/^([*+?]|\{\d*,?\d*\})\+/, "a possessive quantifier such as *+"],
];

export interface Pattern {
  readonly text: string;
  /** Finds the pattern anywhere, as `re.search` does. */
  readonly anywhere: RegExp;
  /** The same, for `matchAll`. */
  readonly everywhere: RegExp;
  /** As `re.fullmatch`. */
  readonly whole: RegExp;
}

/** Throws `invalid_option`, naming `option`. */
export function compilePattern(text: string, option: string): Pattern {
  const refuse = (cause: string): DiagError =>
    new DiagError("invalid_option", `${option}: the pattern "${text}" ${cause}`);
  const opening = /^(\(\?[aimsux]+\))*/.exec(text)?.[0] ?? "";
  const source = translate(text.slice(opening.length), opening, refuse);
  const flags = `u${[..."ims"].filter((flag) => opening.includes(flag)).join("")}`;
  try {
    return {
      text,
      anywhere: new RegExp(source, flags),
      everywhere: new RegExp(source, `g${flags}`),
      whole: new RegExp(`${ESCAPES.A}(?:${source})${ESCAPES.Z}`, flags),
    };
  } catch (error) {
    throw refuse(`is not valid: ${String(error).split(": ").at(-1)?.toLowerCase()}`);
  }
}

function translate(text: string, flags: string, refuse: (cause: string) => DiagError): string {
  let source = "";
  let inClass = false;
  for (let rest = text; rest !== ""; ) {
    const unsupported = inClass
      ? /^\[:\w+:\]/.test(rest) && "a POSIX class such as [:digit:]"
      : REFUSED.find(([opening]) => opening.test(rest))?.[1];
    if (unsupported) throw refuse(`uses ${unsupported}, which is not supported`);
    if (rest.startsWith("\\N{")) throw refuse("uses a named character \\N{...}, which is not supported");
    const [taken, written]: Step =
      rest[0] === "\\"
        ? escapeStep(rest, inClass, flags)
        : inClass
          ? [rest.charAt(0), rest.charAt(0)]
          : plainStep(rest, flags);
    inClass = inClass ? taken !== "]" : taken[0] === "[";
    source += written;
    rest = rest.slice(taken.length);
  }
  return source;
}

/** What was read, and what stands for it. */
type Step = readonly [taken: string, written: string];

function escapeStep(rest: string, inClass: boolean, flags: string): Step {
  const taken = /^\\(?:[pP]\{[^}]*\}|U[\da-fA-F]{8}|.)?/su.exec(rest)?.[0] ?? "";
  const body = taken.slice(1);
  if (!flags.includes("a")) {
    if (body === "w") return [taken, inClass ? WORD : `[${WORD}]`];
    if (body === "W" && !inClass) return [taken, `[^${WORD}]`];
  }
  if (/^U./.test(body)) return [taken, `\\u{${body.slice(1)}}`];
  if (body === "" || /^[A-Za-z\d]/.test(body)) return [taken, ESCAPES[body] ?? taken];
  // Python lets any punctuation be escaped; JavaScript's Unicode mode does not.
  return [taken, `\\u{${body.codePointAt(0)?.toString(16)}}`];
}

function plainStep(rest: string, flags: string): Step {
  const rewrites: [RegExp, string][] = [
    [/^\(\?P</, "(?<"],
    [/^\(\?P=(\w+)\)/, String.raw`\k<$1>`],
    [/^\(\?#[^)]*\)/, ""],
    [/^(\[\^?)\]/, String.raw`$1\]`],
    [/^\{,(\d*)\}/, "{0,$1}"],
    [/^\{\d+,?\d*\}/, "$&"],
    [/^[{}\]]/, "\\$&"],
  ];
  if (flags.includes("x")) rewrites.push([/^(\s|#.*)/, ""]);
  for (const [opening, replacement] of rewrites) {
    const taken = opening.exec(rest)?.[0];
    if (taken) return [taken, taken.replace(opening, replacement)];
  }
  return [rest.charAt(0), rest.charAt(0)];
}
