import type { Example } from "./example.ts";

export const attExample: Example = {
  tool: "att",
  question: "Where does my AMD GPU kernel stall?",
  origin: "A synthetic thread trace: an invented kernel on a toy simulator, not a capture from a GPU.",
  takes: "A viewer directory, a record stream or one of rocprofv3's CSV files; or two folders to compare.",
  dropped: "att/synthetic-before",
  commands: [
    {
      args: ["att", "report", "att/synthetic-before", "--source-root", "att", "--html", "att.html"],
      exitCode: 0,
      page: "att.html",
    },
    { args: ["att", "diff", "att/synthetic-before", "att/synthetic-after", "--fail-above", "5"], exitCode: 0 },
  ],
};
