import { existsSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Warning } from "@diag/calls";
import { bytesOf, type Folder, fileAt, type Source } from "@diag/io";
import { diskFolder } from "@diag/io/node";
import { count, listSome } from "@diag/terminal";
import { asDamage } from "../../formats/damage.ts";
import {
  pathParts,
  readSnapshotNames,
  SNAPSHOTS_NAME,
  snapshotFile,
  snapshotFinder,
} from "../../formats/viewer/snapshots.ts";
import type { Capture } from "../../model/run.ts";
import { mentionedSources } from "../../model/source-chain.ts";
import type { SourceFinder } from "../source-roots.ts";
import type { JsonOutput } from "./json-output.ts";

type Tree = Map<string, Tree | string>;

/** Carries over a viewer directory's copies, then copies the other sources that can be found. */
export function writeSourceSnapshots(
  capture: Capture,
  findSource: SourceFinder,
  dir: string,
  json: JsonOutput,
): Warning[] {
  const warnings: Warning[] = [];
  const copy = (from: Source, name: string): boolean => {
    try {
      writeFileSync(join(dir, name), bytesOf(from));
      return true;
    } catch (error) {
      warnings.push(asDamage(error, "It was not copied", "missing_sources"));
      return false;
    }
  };
  const from = capture.viewer?.dir;
  const names = from === undefined ? new Map<string, string>() : carryOver(from, copy, warnings);
  const findCarried = snapshotFinder(diskFolder(dir), names);

  const missing: string[] = [];
  let [number, added] = [names.size, 0];
  for (const path of mentionedSources(capture.code.document.rows).filter((source) => !findCarried(source))) {
    const source = findSource(path);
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
  from: Folder,
  copy: (file: Source, name: string) => boolean,
  warnings: Warning[],
): Map<string, string> {
  for (const { name } of from.list()) {
    const file = snapshotFile(from, name);
    if (file) copy(file, name);
  }
  try {
    const names = readSnapshotNames(from);
    if (names.size > 0) copy(fileAt(from, SNAPSHOTS_NAME), SNAPSHOTS_NAME);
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
