import { FORMATS as ATT_FORMATS } from "@diag/att-output/core";
import { FORMATS as BENCH_FORMATS } from "@diag/bench-runner/core";
import { FORMATS as FLIGHT_FORMATS } from "@diag/flight-recorder/core";
import { type Format, type Input, joinPath } from "@diag/io";
import { FORMATS as PROBE_FORMATS } from "@diag/probe/core";
import { FORMATS as TENSOR_FORMATS } from "@diag/tensor-compare/core";

/** What a path is, by its paths and by what is known of it. */
export interface Given {
  readonly paths: readonly string[];
  readonly hasFolder: boolean;
  /** Whether the only path holds `baseline` and `target`. */
  readonly holdsSides: boolean;
}

export function givenOf(paths: readonly string[], inputs: readonly Input[]): Given {
  const [first] = inputs;
  return {
    paths,
    hasFolder: inputs.some(({ kind }) => kind === "folder"),
    holdsSides: first?.kind === "folder" && ["baseline", "target"].every((side) => first.get(side)),
  };
}

/** What to do with some paths. A command with `lacks` cannot run as it stands. */
interface Choice {
  readonly args: readonly string[];
  readonly lacks?: string;
}

export interface Content {
  readonly tool: string;
  readonly what: string;
  readonly formats: readonly Format[];
  choose(given: Given): Choice;
}

/** All that `diag PATH` knows. The formats are the libraries' own tables. */
export const CONTENTS: readonly Content[] = [
  {
    tool: "probe",
    what: "a probe run",
    formats: PROBE_FORMATS.slice(0, 1),
    choose: ({ paths, hasFolder }) => ({
      args: ["probe", "check", ...(hasFolder ? paths : paths.map((path) => path.replace(/[^/]*$/, "") || "."))],
    }),
  },
  {
    tool: "probe",
    what: "another tool's logs",
    formats: PROBE_FORMATS.slice(1),
    choose: ({ paths }) => ({ args: ["probe", "import", ...paths.slice(0, 1)], lacks: "--out RUN" }),
  },
  {
    tool: "flight",
    what: "flight-recorder dumps",
    formats: FLIGHT_FORMATS,
    choose: ({ paths }) => ({ args: ["flight", "analyze", ...paths] }),
  },
  {
    tool: "att",
    what: "a thread trace",
    formats: ATT_FORMATS,
    choose: ({ paths }) => ({ args: ["att", paths.length === 2 ? "diff" : "report", ...paths] }),
  },
  {
    tool: "bench",
    what: "benchmark results",
    formats: BENCH_FORMATS,
    choose: ({ paths, hasFolder }) => ({
      args: ["bench", hasFolder || paths.length > 2 ? "history" : "compare", ...paths],
    }),
  },
  {
    tool: "tensor",
    what: "tensors",
    formats: TENSOR_FORMATS,
    choose({ paths, hasFolder, holdsSides }) {
      const [path = ""] = paths;
      if (paths.length === 2) return { args: ["tensor", "compare", ...paths] };
      if (holdsSides) return { args: ["tensor", "compare", joinPath(path, "baseline"), joinPath(path, "target")] };
      return hasFolder
        ? { args: ["tensor", "compare", path], lacks: "TARGET" }
        : { args: ["tensor", "show", ...paths] };
    },
  },
];
