import { FORMATS as ATT_FORMATS } from "@diag/att-output/core";
import { FORMATS as BENCH_FORMATS } from "@diag/bench-runner/core";
import { FORMATS as FLIGHT_FORMATS } from "@diag/flight-recorder/core";
import { type Folder, type Format, type Input, joinPath } from "@diag/io";
import { FORMATS as PROBE_FORMATS } from "@diag/probe/core";
import { FORMATS as TENSOR_FORMATS } from "@diag/tensor-compare/core";

/** What a path is, by its paths and by what is known of it. */
export interface Given {
  readonly paths: readonly string[];
  readonly hasFolder: boolean;
  /** The names of the baseline and the target, where the only path holds them. */
  readonly sides: readonly string[] | undefined;
}

/** Where two sides come in no order, a name like these tells which is the first. */
export const FIRST_SIDE = /(?<![a-z])(base(line)?|ref(erence)?|before|old|main|expected)(?![a-z])/i;

function sidesIn(folder: Folder): string[] | undefined {
  const usual = ["baseline", "target"];
  if (usual.every((side) => folder.get(side))) return usual;
  const names = folder.list().flatMap(({ kind, name }) => (kind === "folder" && !name.startsWith(".") ? name : []));
  const [first, second] = [true, false].map((is) => names.find((name) => FIRST_SIDE.test(name) === is));
  return names.length === 2 && first && second ? [first, second] : undefined;
}

export function givenOf(paths: readonly string[], inputs: readonly Input[]): Given {
  const [first] = inputs;
  return {
    paths,
    hasFolder: inputs.some(({ kind }) => kind === "folder"),
    sides: first?.kind === "folder" ? sidesIn(first) : undefined,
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
    choose({ paths, hasFolder, sides }) {
      const [path = ""] = paths;
      if (paths.length === 2) return { args: ["tensor", "compare", ...paths] };
      if (sides) return { args: ["tensor", "compare", ...sides.map((side) => joinPath(path, side))] };
      return hasFolder
        ? { args: ["tensor", "compare", path], lacks: "TARGET" }
        : { args: ["tensor", "show", ...paths] };
    },
  },
];

export function unknownContent(path: string): string {
  const known = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(CONTENTS.map(({ what }) => what));
  return `${path}: does not look like ${known}. Of archives, only tar, gzip and zip are opened`;
}
