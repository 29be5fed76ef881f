import type { Dump, Frame } from "../model/dump.ts";
import { describeOperation, type Operation, type RecordedOperation } from "../model/operation.ts";

interface Numbered<T> {
  readonly id: number;
  readonly value: T;
}

/** Keeps one copy of each operation, stack and list of ranks, of which every rank has the same few. */
export class Interner {
  private readonly frames = new Map<string, Numbered<Frame>>();
  private readonly stacks = new Map<string, Numbered<readonly Frame[]>>();
  private readonly operations = new Map<string, Numbered<Operation>>();
  private readonly texts = new Map<string, Numbered<string>>();

  /** `known` saves looking up again the frames that stacks share. */
  stack(frames: readonly Frame[], known = new Map<Frame, Numbered<Frame>>()): Numbered<readonly Frame[]> {
    const shared = frames.map((frame) => {
      const found =
        known.get(frame) ?? intern(this.frames, `${frame.line}:${frame.name}\0${frame.filename}`, () => frame);
      known.set(frame, found);
      return found;
    });
    return intern(this.stacks, shared.map(({ id }) => id).join(), () => shared.map(({ value }) => value));
  }

  operation(recorded: RecordedOperation): Numbered<Operation> {
    const { name, isP2p, inputSizes, outputSizes, inputDtypes, outputDtypes } = recorded;
    const key = JSON.stringify([name, isP2p, inputSizes, outputSizes, inputDtypes, outputDtypes]);
    return intern(this.operations, key, () => describeOperation(recorded));
  }

  /** The same dump, sharing what it can with those before it. */
  dump(dump: Dump): Dump {
    const known = new Map<Frame, Numbered<Frame>>();
    return {
      ...dump,
      configs: dump.configs.map((config) => ({ ...config, ranks: this.text(config.ranks) })),
      calls: dump.calls.map((call) => ({
        groupName: this.text(call.groupName),
        groupDesc: this.text(call.groupDesc),
        operation: this.operation(call.operation).value,
        frames: this.stack(call.frames, known).value,
        threadId: call.threadId,
        threadName: this.text(call.threadName),
      })),
    };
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
