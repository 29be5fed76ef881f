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
// faulthandler ends with this line after 100 threads, newest first, so the main thread is the first to be left out.
// Source: MAX_NTHREADS in https://github.com/python/cpython/blob/main/Python/traceback.c
const MORE_THREADS = /^\.\.\.\r?$/m;

/** The frames of each thread that has any, innermost first. */
export interface Stacks {
  /** Absent when the text does not show it. */
  readonly main: Frame[] | undefined;
  readonly others: Frame[][];
}

export function omitsThreads(text: string): boolean {
  return MORE_THREADS.test(text);
}

/** Whether `threading` started the thread. */
export function isSpawned(frames: readonly Frame[]): boolean {
  return frames.some(({ name }) => name === "_bootstrap_inner");
}

export function parseStacks(text: string): Stacks {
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
  const main = omitsThreads(text) ? undefined : oldestFirst.find((frames) => !isSpawned(frames));
  return { main, others: oldestFirst.filter((frames) => frames !== main) };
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
