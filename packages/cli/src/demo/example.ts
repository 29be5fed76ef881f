/** One tool's part of the demo. Its input files lie in `assets/demo/<tool>/`. */
export interface Example {
  readonly tool: string;
  /** The question that the tool answers. */
  readonly question: string;
  /** Where the input comes from. An invented one says "synthetic". */
  readonly origin: string;
  /** What the web page takes for this tool. */
  readonly takes: string;
  /** The input that the web page offers: a path in `assets/demo/`, or one that is made from there. */
  readonly dropped: string | ((demo: string, scratch: string) => Promise<string>);
  /** Run in order in the demo's folder, which holds a copy of the inputs as `<tool>/`. */
  readonly commands: readonly ExampleCommand[];
}

export interface ExampleCommand {
  /** The arguments after `diag`. */
  readonly args: readonly string[];
  /** The exit code that this input must give: 1 where it holds a fault. */
  readonly exitCode: 0 | 1;
  /** A page that the command writes, relative to the demo's folder. */
  readonly page?: string;
}
