export { assetPath } from "./asset-path.ts";
export { type EmbeddedFile, embedFile } from "./embedded-file.ts";
export { startProcess, startThread } from "./start-worker.ts";
