import { areEqual } from "../../model/column.ts";
import { type Call, COLUMN_NAMES, type Columns, type Dump, type Frame, type GroupConfig } from "../../model/dump.ts";
import { describeOperation, type Operation, type RecordedOperation } from "../../model/operation.ts";
import type { RecordedCall } from "./decode-entry.ts";
import { SharedEntries } from "./shared-entries.ts";
import { Spellings } from "./spellings.ts";

const MAX_REMEMBERED_CALLS = 50_000;

interface Numbered<T> {
  readonly id: number;
  readonly value: T;
}

/** Keeps one copy of each call, operation, stack and list of ranks, of which every rank has the same few. */
export class Interner {
  readonly jsonEntries = new SharedEntries((call) => this.call(call));
  readonly spellings = new Spellings();
  private readonly frames = new Map<string, Numbered<Frame>>();
  private readonly stacks = new Map<string, Numbered<readonly Frame[]>>();
  private readonly operations = new Map<string, Numbered<Operation>>();
  private readonly calls = new Map<string, Numbered<Call>>();
  private readonly texts = new Map<string, Numbered<string>>();
  private lastColumns: Columns | undefined;

  call(call: RecordedCall): Call {
    const [operation, stack] = [this.operation(call.operation), this.stack(call.frames, new Map())];
    const key = JSON.stringify([
      call.groupName,
      call.groupDesc,
      operation.id,
      stack.id,
      call.threadId,
      call.threadName,
    ]);
    // Thread ids differ from rank to rank, so old calls are seldom seen again.
    if (this.calls.size >= MAX_REMEMBERED_CALLS) this.calls.clear();
    return intern(this.calls, key, () => ({ ...call, operation: operation.value, frames: stack.value })).value;
  }

  configs(configs: readonly GroupConfig[]): GroupConfig[] {
    return configs.map((config) => ({ ...config, ranks: this.text(config.ranks) }));
  }

  /** A dump that another thread read, sharing what it can with those before it. */
  dump(dump: Dump): Dump {
    const known = new Map<Frame, Numbered<Frame>>();
    const calls = dump.calls.map((call) => ({
      ...call,
      operation: this.operation(call.operation).value,
      frames: this.stack(call.frames, known).value,
    }));
    // Ranks that run one program differ in little but their times.
    const [columns, last = dump.columns] = [{ ...dump.columns }, this.lastColumns];
    for (const name of COLUMN_NAMES) {
      if (areEqual(columns[name], last[name])) columns[name] = last[name];
    }
    this.lastColumns = columns;
    return { ...dump, configs: this.configs(dump.configs), calls, columns };
  }

  /** `known` saves looking up again the frames that stacks share. */
  private stack(frames: readonly Frame[], known: Map<Frame, Numbered<Frame>>): Numbered<readonly Frame[]> {
    const shared = frames.map((frame) => {
      const found =
        known.get(frame) ?? intern(this.frames, `${frame.line}:${frame.name}\0${frame.filename}`, () => frame);
      known.set(frame, found);
      return found;
    });
    return intern(this.stacks, shared.map(({ id }) => id).join(), () => shared.map(({ value }) => value));
  }

  private operation(recorded: RecordedOperation): Numbered<Operation> {
    const { name, isP2p, inputSizes, outputSizes, inputDtypes, outputDtypes } = recorded;
    const key = JSON.stringify([name, isP2p, inputSizes, outputSizes, inputDtypes, outputDtypes]);
    return intern(this.operations, key, () => describeOperation(recorded));
  }

  private text(text: string): string {
    return intern(this.texts, text, () => text).value;
  }
}

function intern<T>(table: Map<string, Numbered<T>>, key: string, create: () => T): Numbered<T> {
  let found = table.get(key);
  if (!found) {
    found = { id: table.size, value: create() };
    table.set(key, found);
  }
  return found;
}
