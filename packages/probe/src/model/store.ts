export interface StoredFile {
  readonly bytes: number;
  /** Where the store knows it without reading the file. */
  readonly md5?: string | undefined;
}

/** A run's files, in a folder, an archive or a bucket. Paths are relative, with forward slashes. */
export interface ReadableStore {
  /** The path or URL, for messages. */
  readonly location: string;
  /** The last part of the location. */
  readonly name: string;
  /** What lies directly in a folder; nothing if it is absent. */
  list(folder: string): Promise<{ files: string[]; folders: string[] }>;
  /** The files directly in a folder, by name. */
  sizes(folder: string): Promise<Map<string, StoredFile>>;
  /** Rejects with the code `not_found` if it is absent, and with `too_large` if it is past `maxBytes`. It may fill `spare`. */
  read(path: string, maxBytes?: number, spare?: Uint8Array): Promise<Uint8Array>;
  /** Where the file lies, as it is, on this machine. */
  fileOf?(path: string): string | undefined;
  /** For a bucket: a short-lived address from which a browser can fetch a file. */
  signedUrl?(path: string): Promise<string | undefined>;
}

export interface Store extends ReadableStore {
  /** The file appears whole or not at all. */
  write(path: string, content: Uint8Array | string): Promise<void>;
  /** Where files can grow, which objects in a bucket cannot. */
  append?(path: string, content: Uint8Array): Promise<void>;
  remove(path: string): Promise<void>;
  /** Removes a folder that has been emptied, where folders exist. */
  removeFolder(folder: string): Promise<void>;
  /** Where `sizes` may not see all: looks for one file by its name. */
  peek?(path: string): Promise<StoredFile | undefined>;
  isLink?(path: string): boolean;
}

const CONTENT_TYPES: Readonly<Record<string, string>> = {
  jpg: "image/jpeg",
  png: "image/png",
  webp: "image/webp",
  gif: "image/gif",
  mp4: "video/mp4",
  webm: "video/webm",
  wav: "audio/wav",
  json: "application/json",
};

export function contentType(path: string): string {
  const extension = path.slice(path.lastIndexOf(".") + 1);
  return Object.hasOwn(CONTENT_TYPES, extension) ? String(CONTENT_TYPES[extension]) : "application/octet-stream";
}

/** A file's full name, for messages. */
export function locate(store: ReadableStore, path: string): string {
  return `${store.location.replace(/\/+$/, "")}/${path}`;
}
