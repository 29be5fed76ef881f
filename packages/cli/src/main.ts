#!/usr/bin/env node
import { createHost } from "./host.ts";
import { createProgram } from "./program.ts";
import { reportFailure } from "./report-failure.ts";

const host = createHost();
const program = createProgram(host);
try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error, host, program.opts().debug === true);
}
