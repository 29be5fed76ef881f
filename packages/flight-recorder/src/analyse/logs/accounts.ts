// Gives each statement to a global rank, where something tells which.
import { getOrSet, groupBy, minBy } from "@diag/stats";
import { MAX_WORLD_SIZE } from "../../model/evidence.ts";
import { type Account, isDefaultGroupName, type Statement, type Testimony } from "../../model/testimony.ts";

type Numbering = (statement: Statement) => number | undefined;

/** `hasDumps` forbids any number that only stands in for a rank, since it would be taken for that of a dump. */
export function toTestimony(
  statements: readonly Statement[],
  paths: readonly string[],
  { isCut, hasDumps }: { isCut: boolean; hasDumps: boolean },
): Testimony {
  const sure = globalNumbering(statements);
  const isTelling = (statement: Statement): boolean =>
    statement.kind === "timeout" ||
    statement.kind === "stack" ||
    statement.kind === "launches" ||
    (statement.kind === "exit" && statement.speaker.rank === undefined) ||
    (statement.kind === "error" && statement.about !== "stopped");
  const telling = statements.filter(isTelling);
  const hasGlobalRanks = hasDumps || telling.length === 0 || telling.some((statement) => sure(statement) !== undefined);
  const rankOf: Numbering = hasGlobalRanks ? sure : standInNumbering(statements, sure);

  const accounts = new Map<number, Account>();
  const closed = new Set<string>();
  const unplaced: Statement[] = [];
  for (const statement of statements) {
    const [rank, process] = [rankOf(statement), `${statement.quote.path} ${statement.speaker.node}`];
    if (statement.kind === "closing") closed.add(`${process} ${statement.pid}`);
    if (rank === undefined || rank >= MAX_WORLD_SIZE) {
      if (isTelling(statement) || statement.kind === "kernel") unplaced.push(statement);
      continue;
    }
    const account = getOrSet(accounts, rank, () => ({ timeouts: [], progress: [], launches: [] }));
    account.host = statement.speaker.host ?? account.host;
    if (statement.kind === "exit")
      account.exit = { ...statement, isByLauncher: closed.has(`${process} ${statement.pid}`) };
    else enter(account, statement);
  }
  // An abort repeats a timeout without its rank.
  const hasTimeouts = [...accounts.values()].some(({ timeouts }) => timeouts.length > 0);
  return {
    accounts: new Map([...withHosts(accounts, statements)].sort(([a], [b]) => a - b)),
    accusations: statements.filter((statement) => statement.kind === "accusation"),
    unplaced: unplaced.filter((one) => !(hasTimeouts && one.kind === "timeout")),
    leastWorldSize: leastWorldSize(hasDumps ? [] : statements, accounts),
    hasGlobalRanks,
    isWhole: !isCut && !statements.some(({ kind }) => kind === "folded"),
    hasStalled: statements.some(({ kind }) => kind === "stall"),
    hasFinished: statements.some(({ kind }) => kind === "finished"),
    paths,
  };
}

function enter(account: Account, statement: Statement): void {
  if (statement.kind === "stack") account.stack = statement;
  if (statement.kind === "checked_call") account.checkedCall = statement;
  if (statement.kind === "launches") account.launches.push(statement);
  // Of a chain of exceptions, one about communication explains the rest.
  if (statement.kind === "error" && (!account.error || ["own", "stopped"].includes(account.error.about)))
    account.error = statement.about === "stopped" ? (account.error ?? statement) : statement;
  const { timeouts } = account;
  const timeoutAt = (seq: number | undefined, groupRank: number): number =>
    timeouts.findIndex((one) => one.seq === seq && one.groupRank === groupRank);
  if (statement.kind === "timeout" && timeoutAt(statement.seq, statement.groupRank) < 0) timeouts.push(statement);
  if (statement.kind !== "timeout" && statement.kind !== "progress") return;
  // A timeout's own line names no group. The next line does, and so does its repeat.
  const index = timeoutAt(statement.kind === "timeout" ? statement.seq : statement.failedSeq, statement.groupRank);
  const timeout = timeouts[index];
  if (timeout) timeouts[index] = { ...timeout, group: timeout.group ?? statement.group };
  if (statement.kind === "progress") account.progress.push(statement);
}

function globalNumbering(statements: readonly Statement[]): Numbering {
  // A line with both numbers tells where its node's ranks begin.
  const firstRanks = new Map<string, Set<number>>();
  for (const { speaker } of statements) {
    if (speaker.rank !== undefined && speaker.localRank !== undefined)
      getOrSet(firstRanks, speaker.node, () => new Set()).add(speaker.rank - speaker.localRank);
  }
  const launches = statements.filter((statement) => statement.kind === "launches");
  const largest = minBy(launches, ({ size }) => -size)?.size;
  // RAS numbers ranks within each communicator. The largest is the world, unless another as large has other processes.
  const inLargest = launches.filter(({ size }) => size === largest);
  const isWorld = [...groupBy(inLargest, ({ groupRank }) => groupRank).values()].every(([first, ...others]) =>
    others.every(({ process }) => process === first.process),
  );
  const byProcess = groupBy(isWorld ? inLargest : [], ({ process }) => process);
  return (statement) => {
    const { rank, localRank, node } = statement.speaker;
    if (statement.kind === "launches") {
      if (isWorld && statement.size === largest) return statement.groupRank;
      // A process that drives several GPUs is several ranks.
      const [only, ...others] = new Set(byProcess.get(statement.process)?.map(({ groupRank }) => groupRank));
      return others.length === 0 ? only : undefined;
    }
    if (rank !== undefined) return rank;
    if ((statement.kind === "timeout" || statement.kind === "progress") && isDefaultGroupName(statement.group))
      return statement.groupRank;
    const [first, another] = firstRanks.get(node) ?? [];
    return localRank !== undefined && first !== undefined && another === undefined ? first + localRank : undefined;
  };
}

/** Where no line gives a global rank: the rank on the node or in the group, or for stacks the order of their files or pids. */
function standInNumbering(statements: readonly Statement[], sure: Numbering): Numbering {
  const stacks = statements.filter((statement) => statement.kind === "stack");
  const isOneEach = new Set(stacks.map(({ quote }) => quote.path)).size === stacks.length;
  const nameOf = ({ quote, pid }: (typeof stacks)[number]): string => `${isOneEach ? "" : (pid ?? "")} ${quote.path}`;
  const names = [...new Set(stacks.map(nameOf))].sort(new Intl.Collator("en", { numeric: true }).compare);
  return (statement) =>
    sure(statement) ??
    statement.speaker.localRank ??
    (statement.kind === "timeout"
      ? statement.groupRank
      : statement.kind === "stack"
        ? names.indexOf(nameOf(statement))
        : undefined);
}

/** A launcher's summary names its host, which is that of all ranks under the same label. */
function withHosts(accounts: Map<number, Account>, statements: readonly Statement[]): Map<number, Account> {
  for (const own of groupBy(statements, ({ quote, speaker }) => `${quote.path} ${speaker.node}`).values()) {
    const exits = own.filter(({ kind }) => kind === "exit").map(({ speaker }) => speaker);
    const [host, another] = new Set(exits.map((speaker) => speaker.host));
    if (another !== undefined || own[0].speaker.node === "") continue;
    for (const { speaker } of own) {
      const account = accounts.get(speaker.rank ?? -1);
      if (account) account.host ??= host;
    }
  }
  return accounts;
}

function leastWorldSize(statements: readonly Statement[], accounts: ReadonlyMap<number, Account>): number {
  const bounds = statements.map((statement) => {
    if (statement.kind === "launches") return statement.size;
    if (statement.kind === "accusation") return Math.max(...statement.groupRanks) + 1;
    if (statement.kind !== "timeout" || !statement.sizes || !statement.operation.endsWith("_BASE")) return 0;
    // An all-gather's output is one input for each member, and a reduce-scatter's the other way round.
    const members = Math.max(...statement.sizes) / Math.min(...statement.sizes);
    return /GATHER|SCATTER/.test(statement.operation) && Number.isInteger(members) ? members : 0;
  });
  const processes = new Set(
    statements.flatMap((one) =>
      one.kind === "closing" || one.kind === "ending" ? `${one.speaker.node} ${one.pid}` : [],
    ),
  );
  const most = [...bounds, processes.size, ...[...accounts.keys()].map((rank) => rank + 1)].filter(
    (bound) => bound <= MAX_WORLD_SIZE,
  );
  return most.reduce((a, b) => Math.max(a, b), 0);
}
