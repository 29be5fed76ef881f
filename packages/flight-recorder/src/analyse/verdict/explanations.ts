// What the rules' sentences about a cause or an open question are made from.

import type { Finding } from "../../model/analysis-schema.ts";
import type { Cause, Question } from "../../model/causes.ts";
import type { Silence } from "../../model/evidence.ts";

export interface Subject {
  readonly ranks: readonly number[];
  /** The ranks in words, with their hosts. */
  readonly who: string;
  /** The operation in words. */
  readonly what: string;
  readonly sides: Finding["sides"];
  /** What else the rule had to say, if anything. */
  readonly detail: string | undefined;
}

export interface Explanation {
  readonly summary: (subject: Subject) => string;
  readonly advice: string;
}

export type Explanations<Code extends string = Cause | Question> = Readonly<Record<Code, Explanation>>;

/** Each completes a sentence about one rank. */
export const SILENCE_PHRASES: Readonly<Record<Silence, string>> = {
  gone: "refuses connections: the process is gone",
  frozen: "does not answer a ping: the process is frozen",
  lock_held: "answers a ping but nothing that needs Python: it holds the interpreter lock (GIL)",
  unreachable: "cannot be reached",
};

export const ASK_STACKS = "`diag flight live` on the running job, or `py-spy dump` on its host";
