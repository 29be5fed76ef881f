/** One of the buffers that a rank may have, and how its debug server gives it as JSON. */
export interface Recorder {
  /** For the names of files. */
  readonly name: string;
  readonly handler: string;
  readonly query: (onlyActive: boolean) => Readonly<Record<string, string>>;
  /** Whether a PyTorch without it answers with Gloo's buffer. */
  readonly fallsBackToGloo?: boolean;
}

const activeQuery: Recorder["query"] = (onlyActive) => ({ onlyactive: String(onlyActive) });

// After 2.14, "nccl" means nccl2, which records through a hook into a buffer of its own.
// Source: https://github.com/pytorch/pytorch/blob/main/torch/csrc/distributed/c10d/control_plane/Handlers.cpp
export const NCCL2: Recorder = {
  name: "nccl2_trace_json",
  handler: "fr_trace_json",
  query: () => ({ backend: "nccl2" }),
  fallsBackToGloo: true,
};

export const RECORDERS: readonly Recorder[] = [
  { name: "fr_trace_json", handler: "fr_trace_json", query: () => ({}) },
  { name: "dump_nccl_trace_json", handler: "dump_nccl_trace_json", query: activeQuery },
  { name: "torchcomms_fr_trace_json", handler: "torchcomms_fr_trace_json", query: activeQuery },
  NCCL2,
];
