import { DiagError, type TaskOptions } from "@diag/calls";
import type { Input } from "@diag/io";
import { withPaths } from "@diag/io/node";
import { shellWords } from "@diag/terminal";
import { CONTENTS, givenOf, unknownContent } from "./contents.ts";
import { readsWhole, sniff } from "./sniff.ts";

/** The arguments of the command that suits these paths. Where there is none or more than one, the error says what they could be. */
export function chooseCommand(paths: readonly string[], task: TaskOptions = {}): Promise<readonly string[]> {
  return withPaths(paths, { ...task, readsWhole }, async (inputs) => choose(paths, inputs));
}

function choose(paths: readonly string[], inputs: readonly Input[]): readonly string[] {
  const sniffed = inputs.map(sniff);
  const unknown = paths.find((_, index) => sniffed[index]?.length === 0);
  if (unknown !== undefined) throw new DiagError("wrong_format", `${unknownContent(unknown)}. See diag --help`);

  const given = givenOf(paths, inputs);
  const choices = CONTENTS.filter((content) => sniffed.every((contents) => contents.includes(content))).map(
    ({ what, choose }) => ({ what, ...choose(given) }),
  );
  const [only, another] = choices;
  if (only && !another && !only.lacks) return only.args;
  if (!only)
    throw new DiagError("invalid_option", `${paths.join(", ")}: are of different kinds, so give them one at a time`);
  const options = choices.map(
    ({ what, args, lacks }) => `${what} (diag ${[shellWords(args), lacks].filter(Boolean).join(" ")})`,
  );
  throw new DiagError("invalid_option", `${paths.join(", ")}: could be ${options.join(" or ")}`);
}
