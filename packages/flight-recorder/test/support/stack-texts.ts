/** What `dump_traceback` gives for a rank whose main thread is in `name`. */
export function tracebackText(name: string, filename = "site-packages/torch/distributed/distributed_c10d.py"): string {
  return `Current thread 0x00007f01 (most recent call first):
  <no Python frame>

Thread 0x00007f02 [loader] (most recent call first):
  File "lib/python3.13/queue.py", line 202 in get
  File "lib/python3.13/threading.py", line 1044 in _bootstrap_inner

Thread 0x00007f03 (most recent call first):
  File "${filename}", line 30 in ${name}
  File "train.py", line 20 in step
  File "train.py", line 10 in <module>
`;
}

export const PY_SPY_TEXT = `Process 4847: python train.py
Python v3.13.16 (bin/python3.13)

Thread 4847 (idle): "MainThread"
    pybind11::cpp_function::initialize<(anonymous)>::{lambda(call&)#1}::_FUN (libtorch_python.so)
    tokenize (data.py:41)
    step (train.py:19)
    <module> (train.py:10)
Thread 4850 (idle)
`;
