import { spawn } from "node:child_process";
import { once } from "node:events";
import { cp } from "node:fs/promises";
import { delimiter, dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { assetPath } from "@diag/assets/node";
import { DiagError } from "@diag/calls";
import { inert, palette, shellWords } from "@diag/terminal";
import type { Host } from "../host.ts";
import { inDemoFolder } from "./demo-folder.ts";
import type { ExampleCommand } from "./example.ts";
import { EXAMPLES } from "./examples.ts";
import { type Answered, renderIndex } from "./index-page.ts";

/** Copies the examples into `out`, and runs each command there as a user would, showing it and its answer. */
export async function runDemo(out: string, host: Host): Promise<void> {
  const paint = palette(host.text);
  const index = resolve(out, "index.html");
  await inDemoFolder(out, async (draft) => {
    await cp(assetPath("cli/demo"), draft, { recursive: true });
    host.print(`These commands run in ${inert(resolve(out))}, where you can repeat them.`);
    const answers: Answered[] = [];
    for (const example of EXAMPLES) {
      host.print(`\n${paint.strong(`== ${example.question}`)}\n${paint.faint(example.origin)}`);
      const outputs: string[] = [];
      for (const command of example.commands) {
        host.print(`\n${paint.strong(`$ diag ${shellWords(command.args)}`)}`);
        outputs.push(await runCommand(command, draft, host.task.signal));
        host.print(outputs.at(-1) ?? "");
      }
      answers.push({ example, outputs });
    }
    await host.writeReport("html", join(draft, "index.html"), renderIndex(answers));
  });
  host.print(`\nOpen ${inert(index)} for a page from each tool.`);
}

async function runCommand({ args, exitCode }: ExampleCommand, cwd: string, signal: AbortSignal): Promise<string> {
  // The benchmark's `-i node` is then the Node that runs us, wherever that is.
  const env = { ...process.env, PATH: [dirname(process.execPath), process.env.PATH].join(delimiter) };
  const child = spawn(process.execPath, [String(process.argv[1]), ...args], {
    cwd,
    env,
    signal,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  if (child.exitCode === exitCode) return stdout;
  const reason = (stderr || stdout).trim().split("\n")[0];
  throw new DiagError(
    "demo_failed",
    `diag ${shellWords(args)}: exited with ${child.exitCode}, not ${exitCode}: ${reason}`,
  );
}
