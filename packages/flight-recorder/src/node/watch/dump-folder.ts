import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { fileError } from "@diag/calls";
import { fileStart, Ledger, listFiles, makeFolder, removeOwnFiles, writeWhole } from "@diag/io/node";
import { BUNDLE_NAME, MANIFEST_NAME } from "../../formats/bundle.ts";

const TEXT_DUMP_NAME = /^(.*)_\d{8}_\d{6}\.txt$/;
const BUNDLE_FILE = /^(bundle\.json|verdict\.(json|txt|html)|dumps(\/\w+_rank_\d+\.json)?|stacks(\/rank_\d+\.txt)?)$/;

/**
 * The folder that a watch writes to. It deletes nothing but its own oldest files of each kind. PyTorch's periodic
 * dumper gives its files the same names and text, so ours are known by a ledger.
 */
export class DumpFolder {
  private readonly path: string;
  private readonly keep: number;

  constructor(path: string, keep: number) {
    this.path = path;
    this.keep = keep;
  }

  async create(): Promise<void> {
    await makeFolder(this.path).catch((error: unknown) => Promise.reject(fileError(this.path, error)));
  }

  async writeTextDump(kind: string, text: string): Promise<string> {
    const name = this.unusedName(new Date(), (time) => `${kind}_${time}.txt`);
    await writeWhole(join(this.path, name), text);
    const ledger = await Ledger.open(this.path);
    const earlier = ledger.names.filter((file) => file !== name && TEXT_DUMP_NAME.exec(file)?.[1] === kind);
    await ledger.update([name], this.surplus(earlier));
    return join(this.path, name);
  }

  bundlePath(at: Date): string {
    return join(
      this.path,
      this.unusedName(at, (time) => `stall_${time}`),
    );
  }

  /** `newest` is named, since local time can go back. */
  async pruneBundles(newest: string): Promise<void> {
    const earlier: string[] = [];
    for (const name of (await readdir(this.path)).sort()) {
      if (!BUNDLE_NAME.test(name) || join(this.path, name) === newest) continue;
      const manifest = await fileStart(join(this.path, name, MANIFEST_NAME));
      if (manifest?.startsWith('{"schema":{"name":"diag.flight.bundle"')) earlier.push(name);
    }
    for (const bundle of this.surplus(earlier)) {
      const own = listFiles(join(this.path, bundle)).filter((name) => BUNDLE_FILE.test(name));
      removeOwnFiles(
        this.path,
        own.map((name) => `${bundle}/${name}`),
      );
    }
  }

  private surplus(oldestFirst: readonly string[]): string[] {
    return oldestFirst.toReversed().slice(this.keep - 1);
  }

  /** Names go by the second, so one that is taken gives way to the next. */
  private unusedName(at: Date, nameOf: (time: string) => string): string {
    const name = nameOf(timestamp(at));
    return existsSync(join(this.path, name)) ? this.unusedName(new Date(at.getTime() + 1000), nameOf) : name;
  }
}

/** YYYYMMDD_HHMMSS in local time, as PyTorch names its dumps. */
function timestamp(date: Date): string {
  const padded = (...parts: number[]): string => parts.map((part) => String(part).padStart(2, "0")).join("");
  return `${padded(date.getFullYear(), date.getMonth() + 1, date.getDate())}_${padded(date.getHours(), date.getMinutes(), date.getSeconds())}`;
}
