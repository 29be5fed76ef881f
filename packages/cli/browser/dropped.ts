import type { Dropped } from "../src/web/messages.ts";

type Handle = FileSystemFileHandle | FileSystemDirectoryHandle;

export function chosenFiles(files: Iterable<File>): Dropped[] {
  return [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

/** Must be called during the drop event, after which the items are gone. */
export async function droppedFiles({ items }: DataTransfer): Promise<Dropped[]> {
  return (await Promise.all([...items].map(filesOfItem))).flat();
}

async function filesOfItem(item: DataTransferItem & { getAsFileSystemHandle?(): Promise<Handle> }): Promise<Dropped[]> {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (!entry?.isDirectory) return chosenFiles(file ? [file] : []);
  // Chromium reads no entry for a page from disk. Only it has handles, and not over plain HTTP.
  const handle = location.protocol === "file:" ? await item.getAsFileSystemHandle?.() : undefined;
  return handle ? filesOfHandle(handle, handle.name) : filesBelow(entry);
}

async function filesOfHandle(handle: Handle, path: string): Promise<Dropped[]> {
  if (handle.kind === "file") return [{ path, file: await handle.getFile() }];
  const found: Promise<Dropped[]>[] = [];
  for await (const [name, inner] of handle) found.push(filesOfHandle(inner, `${path}/${name}`));
  return (await Promise.all(found)).flat();
}

async function filesBelow(entry: FileSystemEntry): Promise<Dropped[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const [reader, found] = [(entry as FileSystemDirectoryEntry).createReader(), [] as Dropped[][]];
  // A call gives at most a hundred entries, and none once all are read.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return found.flat();
    found.push(...(await Promise.all(entries.map(filesBelow))));
  }
}

export function pastedLog(text: string): Dropped[] {
  // A selection seldom takes in the last line's end.
  return chosenFiles([new File([text.replace(/\n?$/, "\n")], "pasted.log")]);
}

export function exampleFiles(files: Readonly<Record<string, string>>): Dropped[] {
  return Object.entries(files).map(([path, base64]) => {
    return { path, file: new File([Uint8Array.from(atob(base64), (one) => one.charCodeAt(0))], path) };
  });
}
