import type { Format } from "@diag/io";
import { FILE_FORMATS } from "@diag/tensor-files";
import { checkpointIndex } from "./checkpoint-index.ts";
import { distributedCheckpoint } from "./distributed-checkpoint.ts";
import { dumperFolder } from "./dumper-folder.ts";
import { hookFolder } from "./hook-folder.ts";
import type { Layout } from "./layout.ts";

/** The first to read a folder wins. Any other folder is one of plain files. */
export const FOLDER_LAYOUTS: readonly Layout[] = [dumperFolder, hookFolder, distributedCheckpoint, checkpointIndex];

/** All that can be compared: the layouts of folders, then the files, whose own table probe shares. */
export const FORMATS: readonly Format[] = [...FOLDER_LAYOUTS, ...FILE_FORMATS];
