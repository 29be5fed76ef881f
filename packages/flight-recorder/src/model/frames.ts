import type { Frame } from "./dump.ts";

// py-spy leaves out the start of a path, and tqdm wraps most training loops.
const INSTALLED_PATH = /(^|[\\/])((site|dist)-packages|tqdm)[\\/]/;
// py-spy gives paths from the root of their package. `<string>` is the stub with which multiprocessing spawns a rank.
const PYTHON_PATH =
  /(^|[\\/])(stdlib|lib[\\/]python\d[\d.]*)[\\/](?!(site|dist)-packages)|^<(frozen |string>)|^(multiprocessing[\\/]|(runpy|threading|contextlib|selectors|queue|socket|subprocess)\.py$)/;
// A user's own folder may be called "torch" too.
const TORCH_PATH =
  /(^|-packages[\\/]|pytorch[\\/])torch[\\/]|[\\/]torch[\\/](distributed|autograd|nn|optim|cuda|multiprocessing|_\w+)([\\/]|\.py$)/;
const DISTRIBUTED_API = /(^|[\\/])distributed_c10d\.py$/;
// A schedule computes in `stage.py`. In its own file it only waits for batches of sends and receives.
// Source: https://github.com/pytorch/pytorch/blob/main/torch/distributed/pipelining/schedules.py
const PIPELINE_SCHEDULE = /(^|[\\/])pipelining[\\/]schedules\.py$/;

/** The frames outside PyTorch and Python's own library, innermost first. */
export function userFrames(frames: readonly Frame[]): Frame[] {
  return frames.filter(
    ({ filename }) => isPython(filename) && !TORCH_PATH.test(filename) && !PYTHON_PATH.test(filename),
  );
}

/** The innermost frame that the job's own authors wrote. The job may also be an installed package. */
export function userFrame(frames: readonly Frame[]): Frame | undefined {
  const own = userFrames(frames);
  return own.find(({ filename }) => !INSTALLED_PATH.test(filename)) ?? own[0] ?? frames[0];
}

/** The innermost frame outside Python's own library, such as a data loader's. */
export function libraryFrame(frames: readonly Frame[]): Frame | undefined {
  return frames.find(({ filename }) => isPython(filename) && !PYTHON_PATH.test(filename));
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
