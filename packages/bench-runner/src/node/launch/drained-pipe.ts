import { execFileSync } from "node:child_process";
import { constants, openSync } from "node:fs";
import { Socket } from "node:net";

/** Makes a real pipe at `path`, since Node's own are sockets, and discards all that is written to it until it is destroyed. */
export function drainedPipe(path: string): Socket {
  execFileSync("mkfifo", [path]);
  // Open for writing too, so that it does not end with the first command.
  return new Socket({ fd: openSync(path, constants.O_RDWR | constants.O_NONBLOCK), writable: false }).resume();
}
