import type { Command } from "commander";
import type { Host } from "./host.ts";

export interface Tool {
  readonly name: string;
  readonly question: string;
  readonly examples: readonly string[];
  load(): Promise<{ addCommands(tool: Command, host: Host): void }>;
}

export const TOOLS: readonly Tool[] = [
  {
    name: "flight",
    question: "my distributed PyTorch job hangs: which rank, and why?",
    examples: ["diag flight analyze dumps/", "diag flight live --store node0:29500"],
    load: () => import("./commands/flight/index.ts"),
  },
  {
    name: "tensor",
    question: "two runs disagree: at which tensor first, and how?",
    examples: ["diag tensor compare baseline/ target/", "diag tensor show model.safetensors"],
    load: () => import("./commands/tensor/index.ts"),
  },
  {
    name: "att",
    question: "where does my AMD GPU kernel stall?",
    examples: ["diag att report capture/", "diag att diff before/ after/"],
    load: () => import("./commands/att/index.ts"),
  },
  {
    name: "bench",
    question: "is this build really faster, or is it noise?",
    examples: ["diag bench exec './old' './new'", "diag bench compare main.json branch.json"],
    load: () => import("./commands/bench/index.ts"),
  },
  {
    name: "probe",
    question: "what did my model produce, at each step and on each rank?",
    examples: ["diag probe check runs/fox", "diag probe view runs/fox"],
    load: () => import("./commands/probe/index.ts"),
  },
];
