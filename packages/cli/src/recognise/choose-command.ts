import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { DiagError } from "@diag/calls";
import { shellWords } from "@diag/terminal";
import { type Content, sniff } from "./sniff.ts";

/** What to do with some paths. A command with `lacks` cannot run as it stands. */
interface Choice {
  readonly what: string;
  readonly args: readonly string[];
  readonly lacks?: string;
}

const KNOWN = "flight-recorder dumps, tensor files, a thread trace, benchmark results or a probe run";

/** The arguments of the command that suits these paths. Where there is none or more than one, the error says what they could be. */
export async function chooseCommand(paths: readonly string[]): Promise<readonly string[]> {
  const sniffed = await Promise.all(paths.map(sniff));
  const unknown = paths.find((_, index) => sniffed[index]?.contents.length === 0);
  if (unknown !== undefined)
    throw new DiagError("wrong_format", `${unknown}: does not look like ${KNOWN}. See diag --help`);

  const common =
    sniffed[0]?.contents.filter((content) => sniffed.every(({ contents }) => contents.includes(content))) ?? [];
  const hasFolder = sniffed.some(({ isFolder }) => isFolder);
  const choices = common.map((content) => choiceFor(content, paths, hasFolder));
  const [only, another] = choices;
  if (only && !another && !only.lacks) return only.args;
  if (!only)
    throw new DiagError("invalid_option", `${paths.join(", ")}: are of different kinds, so give them one at a time`);
  const options = choices.map(
    ({ what, args, lacks }) => `${what} (diag ${[shellWords(args), lacks].filter(Boolean).join(" ")})`,
  );
  throw new DiagError("invalid_option", `${paths.join(", ")}: could be ${options.join(" or ")}`);
}

function choiceFor(content: Content, paths: readonly string[], hasFolder: boolean): Choice {
  const [path = ""] = paths;
  const isPair = paths.length === 2;
  switch (content) {
    case "flight":
      return { what: "flight-recorder dumps", args: ["flight", "analyze", ...paths] };
    case "att":
      return { what: "a thread trace", args: ["att", isPair ? "diff" : "report", ...paths] };
    case "bench":
      return {
        what: "benchmark results",
        args: ["bench", hasFolder || paths.length > 2 ? "history" : "compare", ...paths],
      };
    case "probe":
      return {
        what: "a probe run",
        args: ["probe", "check", ...paths.map((one) => (basename(one) === "probe-run.json" ? dirname(one) : one))],
      };
    case "probe-import":
      return { what: "TensorBoard's or SCEPTER's output", args: ["probe", "import", path], lacks: "--out RUN" };
    case "tensors": {
      const sides = isPair ? paths : ["baseline", "target"].map((side) => join(path, side));
      if (sides.every((side) => existsSync(side)))
        return { what: "tensors of two runs", args: ["tensor", "compare", ...sides] };
      if (!hasFolder) return { what: "a tensor file", args: ["tensor", "show", ...paths] };
      return {
        what: "one run's tensors, to compare with another's",
        args: ["tensor", "compare", path],
        lacks: "TARGET",
      };
    }
  }
}
