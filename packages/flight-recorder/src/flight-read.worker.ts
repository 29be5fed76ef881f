import { parentPort } from "node:worker_threads";
import { DumpFileReader } from "./read/dump-file.ts";

const reader = new DumpFileReader();

parentPort?.on("message", (paths: readonly string[]) => {
  parentPort?.postMessage(paths.map((path) => reader.read(path)));
});
