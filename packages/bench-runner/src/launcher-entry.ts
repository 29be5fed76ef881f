import { extname } from "node:path";

/** The launcher's program. This module lies beside it in the sources and in every bundle. */
export const LAUNCHER_ENTRY: URL = new URL(`./bench-launcher.worker${extname(import.meta.url)}`, import.meta.url);
