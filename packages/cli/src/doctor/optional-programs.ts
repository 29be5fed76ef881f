/** A program that some feature uses, if it is there. */
export interface OptionalProgram {
  /** Its name on PATH. */
  readonly name: string;
  readonly enables: string;
  readonly install: string;
  /** Other places where the library that uses it looks. */
  readonly alsoAt?: readonly (string | undefined)[];
}

export function optionalPrograms(env: NodeJS.ProcessEnv): OptionalProgram[] {
  const rocmRoots = [env.ROCM_HOME, env.ROCM_PATH, "/opt/rocm"].filter(Boolean);
  return [
    {
      name: "py-spy",
      enables: "flight: stacks of a rank that holds the GIL; needed on the job's hosts",
      install: "pip install py-spy",
    },
    {
      name: "llvm-objdump",
      enables: "att: instructions and source lines for raw traces",
      install: "ROCm, or conda install -c conda-forge llvm-tools",
      alsoAt: rocmRoots.map((root) => `${root}/llvm/bin/llvm-objdump`),
    },
    {
      name: "llvm-symbolizer",
      enables: "att: chains of inlined calls",
      install: "comes with llvm-objdump",
      alsoAt: rocmRoots.map((root) => `${root}/llvm/bin/llvm-symbolizer`),
    },
    { name: "python3", enables: "bench: Python suites", install: "apt-get install python3" },
    { name: "perf", enables: "bench: -t perfstat", install: "apt-get install linux-perf" },
    { name: "valgrind", enables: "bench: -t callgrind", install: "apt-get install valgrind" },
    { name: "size", enables: "bench: -t size", install: "apt-get install binutils" },
    { name: "taskset", enables: "bench: pinning to a CPU", install: "apt-get install util-linux" },
    { name: "git", enables: "bench: --git, and commits in saved results", install: "apt-get install git" },
    {
      name: "ffmpeg",
      enables: "probe: clips as H.264, not as larger WebM",
      install: "apt-get install ffmpeg",
      alsoAt: [env.DIAG_FFMPEG],
    },
  ];
}
