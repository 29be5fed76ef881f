export { type OpenPage, openPage } from "./browser.ts";
export { describeCall, describeFormats } from "./contract.ts";
export { demoPath, runCoreInBrowser } from "./core-in-browser.ts";
export { describeWith } from "./describe-with.ts";
export { mutatedBytes, mutatedTokens } from "./mutations.ts";
export { copyOf, filesBelow, PACKINGS } from "./packings.ts";
export { programPath, sharedPath } from "./real-parts.ts";
export { type DiagRun, diagCommand, runDiag } from "./run-diag.ts";
export { scratchDir } from "./scratch-dir.ts";
