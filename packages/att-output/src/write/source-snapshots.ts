import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Warning } from "@diag/calls";
import { count, listSome } from "@diag/terminal";
import type { JsonOutput } from "../json/output.ts";
import type { Capture } from "../model/run.ts";
import { asDamage } from "../read/damage.ts";
import { WholeFileReader } from "../read/file-bytes.ts";
import {
  findSource,
  mentionedSources,
  pathParts,
  readSnapshotNames,
  SNAPSHOTS_NAME,
  snapshotFile,
  snapshotFinder,
} from "../read/source-files.ts";

type Tree = Map<string, Tree | string>;

/** Carries over a viewer directory's copies, then copies the other sources that lie in the resolved `roots`. */
export function writeSourceSnapshots(
  capture: Capture,
  roots: readonly string[],
  dir: string,
  json: JsonOutput,
): Warning[] {
  const warnings: Warning[] = [];
  const files = new WholeFileReader();
  const copy = (from: string, name: string): boolean => {
    try {
      writeFileSync(join(dir, name), files.read(from));
      return true;
    } catch (error) {
      warnings.push(asDamage(error, "It was not copied", "missing_sources"));
      return false;
    }
  };
  const from = capture.viewer?.dir;
  const names = from === undefined ? new Map<string, string>() : carryOver(from, copy, warnings);
  const findCarried = snapshotFinder(dir, names);

  const missing: string[] = [];
  let [number, added] = [names.size, 0];
  for (const path of mentionedSources(capture.code.document.rows).filter((source) => !findCarried(source))) {
    const source = findSource(path, roots);
    const nameOf = (): string => `source_${number}_${posix.basename(path)}`;
    while (source !== undefined && existsSync(join(dir, nameOf()))) number++;
    if (source === undefined) missing.push(path);
    else if (copy(source, nameOf())) {
      names.set(path, nameOf());
      number++;
      added++;
    }
  }
  if (added > 0) json.writeFile(join(dir, SNAPSHOTS_NAME), toTree(names));
  if (missing.length > 0) {
    const message = `The viewer will lack ${count(missing.length, "source file")}: ${listSome(missing)}.`;
    warnings.push({ code: "missing_sources", message: `${message} --source-root names a folder to copy from.` });
  }
  return warnings;
}

function carryOver(
  from: string,
  copy: (path: string, name: string) => boolean,
  warnings: Warning[],
): Map<string, string> {
  for (const name of readdirSync(from)) {
    const path = snapshotFile(from, name);
    if (path !== undefined) copy(path, name);
  }
  try {
    const names = readSnapshotNames(from);
    if (names.size > 0) copy(join(from, SNAPSHOTS_NAME), SNAPSHOTS_NAME);
    return names;
  } catch (error) {
    warnings.push(asDamage(error, "It was left out"));
    return new Map();
  }
}

function toTree(names: ReadonlyMap<string, string>): Tree {
  const root: Tree = new Map();
  for (const [path, name] of names) {
    const parts = pathParts(path);
    let folder = root;
    for (const part of parts.slice(0, -1)) {
      const known = folder.get(part);
      const child: Tree = typeof known === "object" ? known : new Map();
      folder.set(part, child);
      folder = child;
    }
    folder.set(parts.at(-1) ?? "", name);
  }
  return root;
}
