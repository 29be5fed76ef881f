import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { compareDumps } from "../../src/index.ts";

export interface Planted {
  readonly name: string;
  readonly folder: string;
  /** A pattern for the first tensor that the fault spoils. `null` for a healthy pair. */
  readonly first: string | null;
  readonly kinds: readonly string[];
  /** Where people have reported this fault. */
  readonly report: string | null;
}

export interface Outcome extends Planted {
  readonly found: string | undefined;
  readonly kind: string | undefined;
  readonly verdict: string | undefined;
  readonly alarm: boolean;
  readonly rightTensor: boolean;
  readonly rightKind: boolean;
  readonly wrongKind: boolean;
}

/** Dumps the pairs whose names match `pattern` into `dir`. */
export async function makePairs(python: string, dir: string, seed: number, pattern = ""): Promise<Planted[]> {
  const assets = join(import.meta.dirname, "../../assets");
  const env = {
    ...process.env,
    PYTHONPATH: assets,
    PYTHONDONTWRITEBYTECODE: "1",
    GLOO_SOCKET_IFNAME: "lo",
    HF_HUB_OFFLINE: "1",
  };
  const script = join(import.meta.dirname, "make_pairs.py");
  const { stdout } = await promisify(execFile)(python, [script, dir, String(seed), pattern], { env });
  return stdout
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line));
}

/** Compares a pair with no options. */
export async function score(planted: Planted): Promise<Outcome> {
  const { folder, first, kinds } = planted;
  const { exitCode, verdict, firstDivergent } = await compareDumps(join(folder, "baseline"), join(folder, "target"));
  const [found, kind] = [firstDivergent?.name, firstDivergent?.diagnosis?.kind];
  const rightTensor = first !== null && found !== undefined && new RegExp(first).test(found);
  const rightKind = rightTensor && kinds.includes(kind ?? "");
  const wrongKind = first !== null && kind !== undefined && kind !== "unexplained" && !rightKind;
  return { ...planted, found, kind, verdict, alarm: exitCode !== 0, rightTensor, rightKind, wrongKind };
}
