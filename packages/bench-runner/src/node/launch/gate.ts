// Times a command exactly, with no compiled helper. Two facts of Linux stand in the way: starting a process from
// Node costs milliseconds, and a child's peak memory never reads lower than the size of whatever forked it.
// So a small shell forks a copy of itself, which kills that shell and stops. We adopt the orphan, as a subreaper,
// start the clock, and let it continue into `exec`. Node's cost is before the clock, and its size is a fork away.

import { once } from "node:events";
import { constants } from "node:os";
import { at } from "@diag/stats";
import { type LaunchRequest, spawnDetached, type Usage } from "./launcher.ts";

// The last `:` keeps the shell from running the parentheses without a fork.
const GATE_SCRIPT = '(kill -s KILL $$; kill -s STOP 0; exec "$@"); :';

const PR_SET_CHILD_SUBREAPER = 36;
const WNOHANG = 1;
const WUNTRACED = 2;
const STOPPED = 0x7f;

// `struct rusage` on 64-bit Linux, as 18 integers.
const RUSAGE = { length: 18, userTime: 0, systemTime: 2, maxRssKib: 4 } as const;

/** Makes this process a subreaper, and gives a function that blocks it while one command runs. */
export async function createGate(): Promise<(request: LaunchRequest) => Promise<Usage>> {
  const { default: koffi } = await import("koffi");
  const libc = koffi.load(null);
  const prctl = libc.func("int prctl(int, ulong, ulong, ulong, ulong)");
  const kill = libc.func("int kill(int, int)");
  const wait4 = libc.func("int wait4(int, void *, int, void *)");
  if (prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) !== 0) throw new Error("cannot become a subreaper");

  const status = new Int32Array(1);
  const waitFor = (target: number, flags: number, rusage: BigInt64Array): number => {
    for (;;) {
      const pid: number = wait4(target, status, flags, rusage);
      if (pid !== -1 || koffi.errno() !== constants.errno.EINTR) return pid;
    }
  };

  return async (request) => {
    const atGate = new BigInt64Array(RUSAGE.length);
    const atExit = new BigInt64Array(RUSAGE.length);
    // Adopted leftovers of earlier commands would stay zombies.
    while (waitFor(-1, WNOHANG, atExit) > 0);

    const shell = spawnDetached([...request.shell, "-c", GATE_SCRIPT, "sh", ...request.argv], request);
    await once(shell, "exit");
    const pid = waitFor(-Number(shell.pid), WUNTRACED, atGate);
    if (pid === -1 || (at(status, 0) & 0xff) !== STOPPED) throw new Error("the command could not be started");

    const startMs = performance.now();
    kill(pid, constants.signals.SIGCONT);
    waitFor(pid, 0, atExit);
    const wallSeconds = (performance.now() - startMs) / 1000;

    const spent = (field: number): number => Math.max(0, seconds(atExit, field) - seconds(atGate, field));
    return {
      ...decodeStatus(at(status, 0)),
      wallSeconds,
      userSeconds: spent(RUSAGE.userTime),
      systemSeconds: spent(RUSAGE.systemTime),
      peakRssBytes: Number(at(atExit, RUSAGE.maxRssKib)) * 1024,
    };
  };
}

function seconds(rusage: BigInt64Array, timeval: number): number {
  return Number(at(rusage, timeval)) + Number(at(rusage, timeval + 1)) / 1e6;
}

function decodeStatus(status: number): Pick<Usage, "exitCode" | "signal"> {
  const signalNumber = status & 0x7f;
  if (signalNumber === 0) return { exitCode: (status >> 8) & 0xff, signal: null };
  const name = Object.entries(constants.signals).find(([, number]) => number === signalNumber)?.[0];
  return { exitCode: null, signal: name ?? `signal ${signalNumber}` };
}
