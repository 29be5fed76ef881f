import { DiagError, isArrayBuffer } from "@diag/calls";
import { memoryBytes } from "./bytes.ts";
import { byName, type Entry, type Folder, joinPath, type Source, sourceName, sourceOver } from "./source.ts";

type Node = Source | Branch | { readonly link: string; readonly fromRoot: boolean } | { readonly reason: string };
interface Branch {
  readonly children: Map<string, Node>;
  readonly parent: Branch | undefined;
  readonly path: string;
}

type Content = Uint8Array | ArrayBuffer | string;

// Linux gives up after as many.
const MAX_LINKS = 40;

/** Builds a folder from paths and what lies at each. Nothing is put on a disk, so no path can lead outside it. */
export class Tree {
  readonly #root: Branch;

  constructor(path: string) {
    this.#root = { children: new Map(), parent: undefined, path };
  }

  /** The full path, for messages, of what is added at `inner`. */
  pathOf(inner: string): string {
    return joinPath(this.#root.path, this.#partsOf(inner).join("/"));
  }

  /** A later node replaces an earlier one, as in an archive that was appended to. */
  add(inner: string, node: Exclude<Node, Branch> | "folder"): void {
    const parts = this.#partsOf(inner);
    const name = node === "folder" ? undefined : parts.pop();
    let branch = this.#root;
    for (const part of parts) {
      const known = branch.children.get(part);
      const next: Branch =
        known && "children" in known
          ? known
          : { children: new Map(), parent: branch, path: joinPath(branch.path, part) };
      branch.children.set(part, next);
      branch = next;
    }
    if (name !== undefined && node !== "folder") branch.children.set(name, node);
  }

  folder(): Folder {
    return this.#folderOf(this.#root, this.#root.path);
  }

  #partsOf(inner: string): string[] {
    const parts = inner.split("/").filter((part) => part !== "" && part !== ".");
    if (!parts.includes("..")) return parts;
    throw new DiagError("wrong_format", `${this.#root.path}: the entry "${inner}" leads outside it`);
  }

  #folderOf(branch: Branch, path: string): Folder {
    const entryAt = (storedName: string): Entry | undefined => {
      const stored = branch.children.get(storedName);
      if (!stored) return undefined;
      const [node, inner] = [this.#follow(branch, stored, { links: 0 }), joinPath(path, storedName)];
      if (node && "children" in node) return this.#folderOf(node, inner);
      if (node && "kind" in node) return { ...node, name: sourceName(storedName), path: inner };
      const reason = node && "reason" in node ? node.reason : "is a link that leads nowhere in its archive";
      return { kind: "unreadable", name: storedName, path: inner, reason };
    };
    return {
      kind: "folder",
      name: path.slice(path.lastIndexOf("/") + 1),
      path,
      list: () => [...branch.children.keys()].flatMap((name) => entryAt(name) ?? []).sort(byName),
      get: (name) => entryAt(name) ?? entryAt(`${name}.gz`),
      identity: () => `${branch.path}/`,
    };
  }

  #follow(from: Branch, node: Node | undefined, used: { links: number }): Node | undefined {
    if (!node || !("link" in node)) return node;
    if (++used.links > MAX_LINKS || (node.link.startsWith("/") && !node.fromRoot)) return undefined;
    let at: Node | undefined = node.fromRoot ? this.#root : from;
    for (const part of node.link.split("/").filter((step) => step !== "" && step !== ".")) {
      if (!at || !("children" in at)) return undefined;
      at = part === ".." ? at.parent : this.#follow(at, at.children.get(part), used);
    }
    return at;
  }
}

/**
 * A source over bytes or text in memory. It may be gzipped, or an archive.
 *
 * @example
 * const source = memorySource(file.name, await file.arrayBuffer());
 */
export function memorySource(path: string, content: Content): Source {
  const bytes =
    typeof content === "string"
      ? new TextEncoder().encode(content)
      : isArrayBuffer(content)
        ? new Uint8Array(content)
        : content;
  if (!ArrayBuffer.isView(bytes)) throw new DiagError("invalid_option", `${path}: its content must be bytes or text`);
  return sourceOver(memoryBytes(bytes, path));
}

/**
 * A folder of files in memory, each under its path inside it.
 *
 * @example
 * const folder = memoryFolder("dumps", { "node0/trace_0": first, "node1/trace_1": second });
 */
export function memoryFolder(path: string, files: Readonly<Record<string, Content>>): Folder {
  const tree = new Tree(path);
  for (const [inner, content] of Object.entries(files)) tree.add(inner, memorySource(tree.pathOf(inner), content));
  return tree.folder();
}
