#!/usr/bin/env node
import { createHost } from "./host.ts";
import { createProgram, loadTools } from "./program.ts";
import { withCommand } from "./recognise/with-command.ts";
import { reportFailure } from "./report-failure.ts";

const args = process.argv.slice(2);
const host = createHost();
const program = createProgram(host);
try {
  const words = await withCommand(args, program, host);
  await loadTools(program, words, host);
  await program.parseAsync(words, { from: "user" });
} catch (error) {
  process.exitCode = reportFailure(error, host, args.includes("--debug"));
}
