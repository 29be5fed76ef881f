import { getOrSet } from "@diag/stats";
import type { GroupConfig } from "../../model/dump.ts";
import { type Evidence, MAX_WORLD_SIZE } from "../../model/evidence.ts";

/** A group as `pg_config` states it. Groups made by splitting can share a name, so its members are part of its identity. */
export interface DeclaredGroup {
  readonly name: string;
  readonly desc: string;
  readonly members: readonly number[];
}

export function isDefaultGroup(name: string, desc: string): boolean {
  return desc === "default_pg" || name === "0";
}

/** What the `pg_config` tables of all dumps say together. */
export class Memberships {
  readonly declared: DeclaredGroup[] = [];
  readonly strayRanks: number[] = [];
  /** A lower bound of the world size. */
  leastWorldSize = 0;
  /** Whether some dump lists the default group's members. */
  listsWorld = false;
  private readonly lists = new Map<string, { members: number[]; set: Set<number>; end: number }>();
  private readonly byList = new Map<readonly number[], Map<string, DeclaredGroup>>();
  private readonly shifted = new Map<readonly number[], Map<number, number[]>>();
  private readonly byMember = new Map<string, Map<number, DeclaredGroup>>();
  private readonly replicaSize: number | undefined;

  constructor({ dumps, unusable, replicaSize }: Pick<Evidence, "dumps" | "unusable" | "replicaSize">) {
    this.replicaSize = replicaSize;
    for (const { rank } of [...dumps, ...unusable]) this.leastWorldSize = Math.max(this.leastWorldSize, rank + 1);
    for (const { rank, dump } of dumps) {
      for (const config of dump.configs) this.addRow(rank, config);
    }
  }

  /** The declared group of this name that holds `rank`, whichever dump declared it. */
  find(name: string, rank: number): DeclaredGroup | undefined {
    return this.byMember.get(name)?.get(rank);
  }

  /** The first rank of the torchft replica that holds `rank`. */
  replicaStart(rank: number): number {
    return this.replicaSize ? rank - (rank % this.replicaSize) : 0;
  }

  private addRow(rank: number, { name, desc, ranks }: GroupConfig): void {
    const list = this.parse(ranks);
    const shift = list.set.has(rank) ? 0 : this.replicaStart(rank);
    // Gloo's one row has no name, and only counts the members of the last group that the rank joined.
    if (name === "") this.leastWorldSize = Math.max(this.leastWorldSize, this.replicaStart(rank) + list.members.length);
    if (name === "" || list.members.length === 0) return;
    if (!list.set.has(rank - shift)) {
      if (isDefaultGroup(name, desc)) this.strayRanks.push(rank);
      return;
    }
    this.leastWorldSize = Math.max(this.leastWorldSize, list.end + shift);
    this.listsWorld ||= isDefaultGroup(name, desc);
    this.addGroup(name, desc, shift === 0 ? list.members : this.shift(list.members, shift));
  }

  private addGroup(name: string, desc: string, members: readonly number[]): void {
    const named = getOrSet(this.byList, members, () => new Map());
    if (named.has(name)) return;
    const byMember = getOrSet(this.byMember, name, () => new Map());
    // The same list may be spelled in two ways.
    const twin = byMember.get(members[0] ?? 0);
    const group = twin?.members.join() === members.join() ? twin : { name, desc, members };
    named.set(name, group);
    if (group === twin) return;
    this.declared.push(group);
    for (const member of members) byMember.set(member, group);
  }

  private shift(members: readonly number[], by: number): number[] {
    const byShift = getOrSet(this.shifted, members, () => new Map());
    return getOrSet(byShift, by, () => members.map((member) => member + by));
  }

  // Every dump spells out the whole world, so each distinct text is parsed once.
  private parse(text: string): { members: number[]; set: Set<number>; end: number } {
    return getOrSet(this.lists, text, () => {
      const set = new Set(Array.from(text.matchAll(/\d+/g), ([digits]) => Number(digits)));
      const members = [...set];
      const end = members.reduce((most, member) => Math.max(most, member + 1), 0);
      return end > MAX_WORLD_SIZE ? { members: [], set: new Set(), end: 0 } : { members, set, end };
    });
  }
}
