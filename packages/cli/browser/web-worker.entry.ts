import { isDiagError, type Progress } from "@diag/calls";
import type { Job, Reply } from "../src/web/messages.ts";
import { answer } from "./answer.ts";

const PROGRESS_EVERY_MS = 100;
const reply = (message: Reply): void => postMessage(message);

addEventListener("message", ({ data }: MessageEvent<Job>) => {
  let toldAtMs = -Infinity;
  const onProgress = (progress: Progress): void => {
    if (performance.now() - toldAtMs < PROGRESS_EVERY_MS) return;
    toldAtMs = performance.now();
    reply({ kind: "progress", progress });
  };
  answer(data, { onProgress }).then(reply, (error: unknown) =>
    reply({ kind: "failure", message: isDiagError(error) ? error.message : `Unexpected error: ${error}` }),
  );
});
