import type { Frame } from "./dump.ts";

const LIBRARY_PATH = /(^|[\\/])(site-packages|dist-packages|stdlib|lib[\\/]python\d[\d.]*)[\\/]|^<frozen /;
const TORCH_PATH = /(^|[\\/])torch[\\/]/;
const DISTRIBUTED_API = /(^|[\\/])distributed_c10d\.py$/;
// A schedule computes in `stage.py`. In its own file it only waits for batches of sends and receives.
// Source: https://github.com/pytorch/pytorch/blob/main/torch/distributed/pipelining/schedules.py
const PIPELINE_SCHEDULE = /(^|[\\/])pipelining[\\/]schedules\.py$/;

/** The innermost frame that the job's own authors wrote; failing that, the innermost one outside PyTorch. */
export function userFrame(frames: readonly Frame[]): Frame | undefined {
  const outsideTorch = frames.filter(({ filename }) => isPython(filename) && !TORCH_PATH.test(filename));
  return outsideTorch.find(({ filename }) => !LIBRARY_PATH.test(filename)) ?? outsideTorch[0] ?? frames[0];
}

/** The function of `torch.distributed` that a running rank is blocked in, such as "recv". */
export function blockingCall(stack: readonly Frame[]): string | undefined {
  const innermost = stack.find(({ filename }) => isPython(filename));
  if (innermost && PIPELINE_SCHEDULE.test(innermost.filename)) return "send/recv";
  const blocks = innermost && DISTRIBUTED_API.test(innermost.filename) && !/destroy|abort/.test(innermost.name);
  return blocks ? innermost.name : undefined;
}

export function formatFrame({ name, filename, line }: Frame): string {
  return `${name} (${filename}${line > 0 ? `:${line}` : ""})`;
}

function isPython(filename: string): boolean {
  return filename.endsWith(".py") || filename.startsWith("<");
}
