// The stack texts of Python's faulthandler (the `dump_traceback` handler) and of py-spy. Both list threads under
// a "Thread ..." line, innermost frame first:
//
//   Thread 0x00007fa3fe968740 (most recent call first):       Thread 31622 (idle): "MainThread"
//     File "train.py", line 21 in sync_grads                      sync_grads (train.py:21)
//                                                                 c10d::Work::wait (libtorch_cpu.so)
import type { Frame } from "../model/dump.ts";

const MAX_FRAMES = 500;
const MAX_LINE_LENGTH = 4000;
const THREAD = /^(?:Current thread|Thread|Stack) /;
const PYTHON_FRAME = /^ +File "(.*)", line (\d+|\?\?\?),? in (.*)$/;

/** The frames of each thread that has any, innermost first. The main thread comes first. */
export function parseStacks(text: string): Frame[][] {
  const threads: Frame[][] = [];
  let isFaulthandler = false;
  for (const whole of text.split(/\r?\n/)) {
    const line = whole.length > MAX_LINE_LENGTH ? `${whole.slice(0, 200)}…${whole.slice(-200)}` : whole;
    if (THREAD.test(line)) {
      threads.push([]);
      isFaulthandler ||= line.includes("most recent call first");
    } else {
      const frame = isFaulthandler ? faulthandlerFrame(line) : pySpyFrame(line);
      const thread = threads.at(-1);
      if (frame && thread && thread.length < MAX_FRAMES) thread.push(frame);
    }
  }
  // faulthandler lists the newest thread first.
  const oldestFirst = (isFaulthandler ? threads.reverse() : threads).filter((frames) => frames.length > 0);
  const isSpawned = (frames: readonly Frame[]): number =>
    Number(frames.some(({ name }) => name === "_bootstrap_inner"));
  return oldestFirst.sort((a, b) => isSpawned(a) - isSpawned(b));
}

function faulthandlerFrame(line: string): Frame | undefined {
  const [, filename, number, name] = PYTHON_FRAME.exec(line) ?? [];
  return filename === undefined || name === undefined ? undefined : { name, filename, line: Number(number) || 0 };
}

// C++ symbols hold parentheses themselves, so the place is the last pair.
function pySpyFrame(line: string): Frame | undefined {
  const open = line.lastIndexOf(" (");
  if (!line.startsWith("    ") || !line.endsWith(")") || open < 4) return undefined;
  const place = line.slice(open + 2, -1);
  const number = /:(\d{1,9})$/.exec(place);
  return { name: line.slice(0, open).trim(), filename: place.slice(0, number?.index), line: Number(number?.[1] ?? 0) };
}
