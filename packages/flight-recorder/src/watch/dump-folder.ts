import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileError } from "@diag/errors";
import { makeFolder, writeWhole } from "@diag/files";
import { BUNDLE_NAME, isBundle } from "../read/bundle.ts";

const TEXT_DUMP_NAME = /^(.*)_\d{8}_\d{6}\.txt$/;

/** The folder that a watch writes to. It deletes nothing but its own oldest files of each kind. */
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

  async writeTextDump(name: string, text: string): Promise<string> {
    const path = join(this.path, `${name}_${timestamp(new Date())}.txt`);
    await writeWhole(path, text);
    for (const old of await this.surplus((file) => TEXT_DUMP_NAME.exec(file)?.[1] === name, path))
      await rm(old, { force: true });
    return path;
  }

  bundlePath(at: Date): string {
    return join(this.path, `stall_${timestamp(at)}`);
  }

  async pruneBundles(newest: string): Promise<void> {
    for (const old of await this.surplus((name) => BUNDLE_NAME.test(name), newest)) {
      if (await isBundle(old)) await rm(old, { recursive: true, force: true });
    }
  }

  /** `newest` is named, since local time can go back. */
  private async surplus(matches: (name: string) => boolean, newest: string): Promise<string[]> {
    const others = (await readdir(this.path))
      .filter(matches)
      .map((name) => join(this.path, name))
      .filter((path) => path !== newest);
    return others
      .sort()
      .reverse()
      .slice(this.keep - 1);
  }
}

/** YYYYMMDD_HHMMSS in local time, as PyTorch names its dumps. */
function timestamp(date: Date): string {
  const padded = (...parts: number[]): string => parts.map((part) => String(part).padStart(2, "0")).join("");
  return `${padded(date.getFullYear(), date.getMonth() + 1, date.getDate())}_${padded(date.getHours(), date.getMinutes(), date.getSeconds())}`;
}
