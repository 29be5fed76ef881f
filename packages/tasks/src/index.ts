export { mapLimited } from "./map-limited.ts";
export { createPacer } from "./pacer.ts";
export type { Progress, TaskOptions } from "./task-options.ts";
