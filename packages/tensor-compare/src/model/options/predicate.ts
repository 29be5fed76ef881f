// A threshold is a Python expression over three numbers, such as `rel <= 1e-3 or max_abs < 1e-5`. It is parsed
// into closures, with Python's precedence and chained comparisons, and is never run as code.
import { DiagError } from "@diag/calls";

interface Metrics {
  readonly rel: number;
  readonly max_abs: number;
  readonly mean_abs: number;
}

export interface Predicate {
  readonly text: string;
  /** Throws `invalid_option` on a division by zero. */
  holds(metrics: Metrics): boolean;
}

/** Truth values are 1 and 0, as in Python. */
type Term = (metrics: Metrics) => number;
type Operators<Result> = ReadonlyMap<string, (a: number, b: number) => Result>;

// Also bounds how deep the parser recurses.
const MAX_LENGTH = 1000;
const NUMBER = /^(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][+-]?\d+)?/;
const TOKEN = new RegExp(String.raw`${NUMBER.source.slice(1)}|\w+|\*\*|//|[<>=!]=|\S`, "g");

const COMPARISONS: Operators<boolean> = new Map([
  ["<", (a, b) => a < b],
  ["<=", (a, b) => a <= b],
  [">", (a, b) => a > b],
  [">=", (a, b) => a >= b],
  ["==", (a, b) => a === b],
  ["!=", (a, b) => a !== b],
]);
const SUMS: Operators<number> = new Map([
  ["+", (a, b) => a + b],
  ["-", (a, b) => a - b],
]);
const PRODUCTS: Operators<number> = new Map([
  ["*", (a, b) => a * b],
  ["/", divide],
  ["//", (a, b) => Math.floor(divide(a, b))],
  ["%", (a, b) => a - b * Math.floor(divide(a, b))],
]);

function divide(a: number, b: number): number {
  if (b === 0) throw new DiagError("invalid_option", "the threshold divides by zero");
  return a / b;
}

/** Throws `invalid_option`. */
export function parsePredicate(text: string): Predicate {
  const term = new Parser(text).whole();
  return { text, holds: (metrics) => term(metrics) !== 0 };
}

class Parser {
  private readonly text: string;
  private readonly tokens: string[];

  constructor(text: string) {
    this.text = text;
    if (text.length > MAX_LENGTH)
      throw new DiagError("invalid_option", `a threshold is longer than ${MAX_LENGTH} characters`);
    this.tokens = text.match(TOKEN) ?? [];
  }

  whole(): Term {
    const term = this.either();
    if (this.tokens.length > 0) throw this.unexpected(this.tokens[0], "an operator");
    return term;
  }

  private either(): Term {
    const left = this.both();
    if (!this.take("or")) return left;
    const right = this.either();
    return (metrics) => {
      const value = left(metrics);
      return value !== 0 ? value : right(metrics);
    };
  }

  private both(): Term {
    const left = this.negation();
    if (!this.take("and")) return left;
    const right = this.both();
    return (metrics) => (left(metrics) === 0 ? 0 : right(metrics));
  }

  private negation(): Term {
    if (!this.take("not")) return this.comparison();
    const operand = this.negation();
    return (metrics) => Number(operand(metrics) === 0);
  }

  private comparison(): Term {
    const first = this.sum();
    const links = this.chain(COMPARISONS, () => this.sum());
    if (links.length === 0) return first;
    return (metrics) => {
      let left = first(metrics);
      for (const { apply, operand } of links) {
        const right = operand(metrics);
        if (!apply(left, right)) return 0;
        left = right;
      }
      return 1;
    };
  }

  private sum(): Term {
    return this.leftToRight(SUMS, () => this.leftToRight(PRODUCTS, () => this.signed()));
  }

  private leftToRight(operators: Operators<number>, parseOperand: () => Term): Term {
    const first = parseOperand();
    const links = this.chain(operators, parseOperand);
    return (metrics) => links.reduce((value, { apply, operand }) => apply(value, operand(metrics)), first(metrics));
  }

  private chain<Result>(operators: Operators<Result>, parseOperand: () => Term) {
    const links: { apply: (a: number, b: number) => Result; operand: Term }[] = [];
    for (;;) {
      const apply = operators.get(this.tokens[0] ?? "");
      if (!apply) return links;
      this.tokens.shift();
      links.push({ apply, operand: parseOperand() });
    }
  }

  private signed(): Term {
    if (this.take("+")) return this.signed();
    if (this.take("-")) {
      const operand = this.signed();
      return (metrics) => -operand(metrics);
    }
    const base = this.atom();
    if (!this.take("**")) return base;
    const exponent = this.signed();
    return (metrics) => base(metrics) ** exponent(metrics);
  }

  private atom(): Term {
    const token = this.tokens.shift();
    if (token === "rel" || token === "max_abs" || token === "mean_abs") return (metrics) => metrics[token];
    if (token === "True" || token === "False") return () => Number(token === "True");
    if (token !== undefined && NUMBER.test(token)) return () => Number(token.replaceAll("_", ""));
    if (token !== "(") throw this.unexpected(token, "a number, rel, max_abs or mean_abs");
    const inner = this.either();
    if (!this.take(")")) throw this.unexpected(this.tokens[0], '")"');
    return inner;
  }

  private take(token: string): boolean {
    return this.tokens[0] === token && this.tokens.shift() !== undefined;
  }

  private unexpected(token: string | undefined, wanted: string): DiagError {
    const found = token === undefined ? "its end" : `"${token}"`;
    return new DiagError("invalid_option", `the threshold "${this.text}": expected ${wanted}, found ${found}`);
  }
}
