import { DiagError, isDiagError } from "@diag/calls";
import { NODE_RUNTIME } from "@diag/io/node";
import { getOrSet } from "@diag/stats";
import { locate, type ReadableStore, type Store } from "../../model/store.ts";

/**
 * A run that is being read, and whose raw tensors are encoded on the way. Where it cannot be written to, as in an
 * archive or on a read-only mount, the changes lie over it in a temporary file until `close`.
 */
export class ShadowedStore implements Store {
  readonly location: string;
  readonly name: string;
  readonly #base: ReadableStore;
  #writable: Store | undefined;
  readonly #spill = NODE_RUNTIME.newSpill();
  /** By folder and name. What was removed has no range. */
  readonly #changes = new Map<string, Map<string, { start: number; bytes: number } | undefined>>();

  constructor(base: ReadableStore | Store) {
    this.location = base.location;
    this.name = base.name;
    this.#base = base;
    this.#writable = "write" in base ? base : undefined;
  }

  get hasChanges(): boolean {
    return this.#changes.size > 0;
  }

  async list(folder: string): ReturnType<Store["list"]> {
    const [{ files, folders }, changes] = [await this.#base.list(folder), this.#changes.get(folder)];
    if (!changes) return { files, folders };
    const added = [...changes].flatMap(([name, range]) => (range ? name : []));
    return { files: [...files.filter((name) => !changes.has(name)), ...added], folders };
  }

  async sizes(folder: string): ReturnType<Store["sizes"]> {
    const sizes = await this.#base.sizes(folder);
    for (const [name, range] of this.#changes.get(folder) ?? []) {
      if (range) sizes.set(name, { bytes: range.bytes });
      else sizes.delete(name);
    }
    return sizes;
  }

  async read(path: string, maxBytes?: number, spare?: Uint8Array): Promise<Uint8Array> {
    if (!this.#isChanged(path)) return this.#base.read(path, maxBytes, spare);
    const [folder, name] = split(path);
    const range = this.#changes.get(folder)?.get(name);
    if (!range) throw new DiagError("not_found", `${locate(this, path)}: no such file or folder`);
    const content = new Uint8Array(range.bytes);
    this.#spill.read(content, range.start);
    return content;
  }

  async write(path: string, content: Uint8Array | string): Promise<void> {
    if (await this.#tryInPlace((store) => store.write(path, content))) return;
    const [start, bytes] = [this.#spill.size, typeof content === "string" ? Buffer.from(content) : content];
    this.#spill.append(bytes);
    this.#change(path, { start, bytes: bytes.length });
  }

  async remove(path: string): Promise<void> {
    if (!(await this.#tryInPlace((store) => store.remove(path)))) this.#change(path, undefined);
  }

  async removeFolder(folder: string): Promise<void> {
    await this.#tryInPlace((store) => store.removeFolder(folder));
  }

  fileOf(path: string): string | undefined {
    return this.#isChanged(path) ? undefined : this.#base.fileOf?.(path);
  }

  async signedUrl(path: string): Promise<string | undefined> {
    return this.#isChanged(path) ? undefined : this.#base.signedUrl?.(path);
  }

  close(): void {
    this.#spill.close();
  }

  /** After one refusal nothing more is tried, so no raw tensor is removed whose picture lies only here. */
  async #tryInPlace(change: (store: Store) => Promise<void>): Promise<boolean> {
    if (!this.#writable) return false;
    try {
      await change(this.#writable);
      return true;
    } catch (error) {
      if (!isDiagError(error) || error.code !== "permission_denied") throw error;
      this.#writable = undefined;
      return false;
    }
  }

  #change(path: string, range: { start: number; bytes: number } | undefined): void {
    const [folder, name] = split(path);
    getOrSet(this.#changes, folder, () => new Map()).set(name, range);
  }

  #isChanged(path: string): boolean {
    const [folder, name] = split(path);
    return this.#changes.get(folder)?.has(name) === true;
  }
}

function split(path: string): [folder: string, name: string] {
  const slash = path.lastIndexOf("/");
  return [path.slice(0, Math.max(0, slash)), path.slice(slash + 1)];
}
