import { dirname, join } from "node:path";
import { FORMATS as ATT_FORMATS } from "@diag/att-output/core";
import { FORMATS as BENCH_FORMATS } from "@diag/bench-runner/core";
import { FORMATS as FLIGHT_FORMATS } from "@diag/flight-recorder/core";
import type { Format } from "@diag/io";
import { FORMATS as PROBE_FORMATS } from "@diag/probe/core";
import { FORMATS as TENSOR_FORMATS } from "@diag/tensor-compare/core";

/** What a path is, by its paths and by what is known of it. */
export interface Given {
  readonly paths: readonly string[];
  readonly hasFolder: boolean;
  /** Whether the only path holds `baseline` and `target`. */
  readonly holdsSides: boolean;
}

/** What to do with some paths. A command with `lacks` cannot run as it stands. */
export interface Choice {
  readonly args: readonly string[];
  readonly lacks?: string;
}

export interface Content {
  readonly what: string;
  readonly formats: readonly Format[];
  choose(given: Given): Choice;
}

/** All that `diag PATH` knows. The formats are the libraries' own tables. */
export const CONTENTS: readonly Content[] = [
  {
    what: "a probe run",
    formats: PROBE_FORMATS.slice(0, 1),
    choose: ({ paths, hasFolder }) => ({ args: ["probe", "check", ...(hasFolder ? paths : paths.map(dirname))] }),
  },
  {
    what: "another tool's logs",
    formats: PROBE_FORMATS.slice(1),
    choose: ({ paths }) => ({ args: ["probe", "import", ...paths.slice(0, 1)], lacks: "--out RUN" }),
  },
  {
    what: "flight-recorder dumps",
    formats: FLIGHT_FORMATS,
    choose: ({ paths }) => ({ args: ["flight", "analyze", ...paths] }),
  },
  {
    what: "a thread trace",
    formats: ATT_FORMATS,
    choose: ({ paths }) => ({ args: ["att", paths.length === 2 ? "diff" : "report", ...paths] }),
  },
  {
    what: "benchmark results",
    formats: BENCH_FORMATS,
    choose: ({ paths, hasFolder }) => ({
      args: ["bench", hasFolder || paths.length > 2 ? "history" : "compare", ...paths],
    }),
  },
  {
    what: "tensors",
    formats: TENSOR_FORMATS,
    choose({ paths, hasFolder, holdsSides }) {
      const [path = ""] = paths;
      if (paths.length === 2) return { args: ["tensor", "compare", ...paths] };
      if (holdsSides) return { args: ["tensor", "compare", join(path, "baseline"), join(path, "target")] };
      return hasFolder
        ? { args: ["tensor", "compare", path], lacks: "TARGET" }
        : { args: ["tensor", "show", ...paths] };
    },
  },
];
