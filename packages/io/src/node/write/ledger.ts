import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type FileKind, writeFileOfKind } from "./own-file.ts";
import { removeOwnFiles } from "./own-folder.ts";

const HEADING = "# The files that diag wrote here. It removes only these, and only while they are unchanged.";
const LEDGER: FileKind = { name: "a list of files", start: /^# The files that diag wrote here\./ };

/** The checksums of what diag wrote in a folder, in the form that `sha256sum --check` reads. */
export class Ledger {
  static readonly NAME = ".diag-files";
  readonly #folder: string;
  readonly #checksums: Map<string, string>;

  private constructor(folder: string, checksums: Map<string, string>) {
    this.#folder = folder;
    this.#checksums = checksums;
  }

  static async open(folder: string): Promise<Ledger> {
    const text = await readFile(join(folder, Ledger.NAME), "utf8").catch(() => "");
    const lines = [...text.matchAll(/^([0-9a-f]{64}) {2}(.+)$/gm)].map(
      ([, sum = "", name = ""]) => [name, sum] as const,
    );
    return new Ledger(folder, new Map(lines.filter(([name]) => !name.split("/").includes(".."))));
  }

  /** All that it lists, oldest first. */
  get names(): string[] {
    return [...this.#checksums.keys()];
  }

  /** Those of `names` that are still as diag wrote them. */
  async unchanged(names: readonly string[] = this.names): Promise<string[]> {
    const found: string[] = [];
    for (const name of names) {
      const recorded = this.#checksums.get(name);
      if (recorded !== undefined && recorded === (await checksum(join(this.#folder, name)))) found.push(name);
    }
    return found;
  }

  /** Enters the files that were just `written`, and removes those of the `surplus` that are unchanged. */
  async update(written: readonly string[], surplus: readonly string[] = []): Promise<void> {
    removeOwnFiles(this.#folder, await this.unchanged(surplus));
    for (const name of surplus) this.#checksums.delete(name);
    for (const name of written) {
      const sum = await checksum(join(this.#folder, name));
      if (sum !== undefined) this.#checksums.set(name, sum);
    }
    const lines = [...this.#checksums].map(([name, sum]) => `${sum}  ${name}\n`);
    await writeFileOfKind(join(this.#folder, Ledger.NAME), LEDGER, `${HEADING}\n${lines.join("")}`);
  }
}

async function checksum(path: string): Promise<string | undefined> {
  if (!(await lstat(path).catch(() => undefined))?.isFile()) return undefined;
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  return hash.digest("hex");
}
