// Vitest 5 no longer looks for the workspace file by name.
export { default } from "./vitest.workspace.ts";
