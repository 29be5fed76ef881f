// Every removal and overwrite in diag goes through this folder; the linter refuses `rm` and `rename` elsewhere.
//
// The rule: diag removes or replaces only what it can show that it wrote, or a report at a path that the user named
// and that is no input. It shows that in one of three ways:
//
//   by content   the file starts as only diag's files of that kind do, or such a file lists it    own-file.ts
//   by a ledger  a list of checksums lies beside files whose content says nothing                 ledger.ts
//   by making    this very call made the folder, under a random name                              drafts.ts, scratch.ts
export { makeFolder } from "./drafts.ts";
export { Ledger } from "./ledger.ts";
export {
  type Content,
  claimFile,
  type FileKind,
  fileStart,
  isReplaceable,
  replaceFile,
  writeFileOfKind,
  writeWhole,
} from "./own-file.ts";
export { type FolderClaim, listFiles, removeEmptyFolder, removeOwnFiles, replaceOwnFiles } from "./own-folder.ts";
export { placeFile } from "./place-file.ts";
export { PAGE_FILE, PICTURE_FILE, TRACE_FILE } from "./report-kinds.ts";
export { makeScratchFolder, openNamelessFile, type ScratchFolder, withScratchFolder } from "./scratch.ts";
