// rocprofv3 names a raw trace <pid>_<gpu>_shader_engine_<se>_<dispatch>.att, and puts the code objects beside it.
import { CODE_OBJECT_NAME } from "../code/code-object-files.ts";

export const RAW_TRACE_NAME = /\.att$/i;
const STANDARD_NAME = /^(.*)_shader_engine_(\d{1,4})_(\d{1,15})\.att$/is;

interface RawTrace {
  readonly name: string;
  readonly se: number;
}

/** The files of one dispatch of one process on one GPU. */
export interface RawGroup {
  readonly name: string;
  readonly prefix: string;
  readonly dispatch: number;
  readonly traces: readonly RawTrace[];
  readonly codeObjects: readonly string[];
}

/** `names` are all the files in the folder, and `traceNames` the traces to use. */
export function groupRawTraces(traceNames: readonly string[], names: readonly string[]): RawGroup[] {
  const groups = new Map<string, { prefix: string; dispatch: number; traces: RawTrace[] }>();
  const add = (name: string, prefix: string, dispatch: number, se?: number): void => {
    const group = groups.get(`${prefix}/${dispatch}`) ?? { prefix, dispatch, traces: [] };
    groups.set(`${prefix}/${dispatch}`, group);
    group.traces.push({ name, se: se ?? lowestFreeEngine(group.traces) });
  };
  for (const name of traceNames) {
    const [, prefix, se, dispatch] = STANDARD_NAME.exec(name) ?? [];
    if (prefix !== undefined) add(name, prefix, Number(dispatch), Number(se));
  }
  // Other names join run 1, as with AMD's script, unless several processes have such a run.
  const firstRuns = [...groups.values()].filter(({ dispatch }) => dispatch === 1);
  const prefix = firstRuns.length === 1 ? (firstRuns[0]?.prefix ?? "") : "";
  for (const name of traceNames) if (!STANDARD_NAME.test(name)) add(name, prefix, 1);

  const processes = new Set(names.filter((name) => STANDARD_NAME.test(name)).map(processOf));
  const codeObjects = names.filter((name) => CODE_OBJECT_NAME.test(name));
  return [...groups.values()]
    .sort((a, b) => a.dispatch - b.dispatch)
    .map(({ prefix, dispatch, traces }) => ({
      name: `${prefix && `${prefix}_`}dispatch_${dispatch}`,
      prefix,
      dispatch,
      traces: traces.sort((a, b) => a.se - b.se),
      codeObjects: codeObjects.filter(
        (name) => processOf(name) === processOf(`${prefix}_shader_engine_`) || !processes.has(processOf(name)),
      ),
    }));
}

/** Code object ids count per process, so a run must not use those of another process in the folder. */
function processOf(name: string): string {
  return name.replace(/(_gfx\w+?)?_code_object.*$|(_\d+)?_shader_engine_.*$/is, "");
}

function lowestFreeEngine(traces: readonly RawTrace[]): number {
  let se = 0;
  while (traces.some((trace) => trace.se === se)) se++;
  return se;
}
