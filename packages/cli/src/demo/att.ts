import type { Example } from "./example.ts";

export const attExample: Example = {
  tool: "att",
  question: "Where does my AMD GPU kernel stall?",
  origin: "A synthetic thread trace: an invented kernel on a toy simulator, not a capture from a GPU.",
  commands: [{ args: ["att", "report", "att/synthetic-before"], exitCode: 0 }],
};
