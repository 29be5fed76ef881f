/** Steps at even distances. Most runs save on a schedule, so a few of these hold any number of steps. */
export type Stride = readonly [first: number, last: number, every: number];

/** Keys that are saved together, and when. */
export interface Schedule {
  readonly keys: readonly string[];
  readonly strides: readonly Stride[];
}

/** `steps` are ascending. */
export function stridesOf(steps: readonly number[]): Stride[] {
  const strides: [number, number, number][] = [];
  for (const step of steps) {
    const open = strides.at(-1);
    if (open && (open[0] === open[1] || step - open[1] === open[2])) [open[1], open[2]] = [step, step - open[1]];
    else strides.push([step, step, 1]);
  }
  return strides;
}

/** The last save at or before `step`. */
export function lastSave(schedules: readonly Schedule[], step: number): number | undefined {
  const saves = schedules.flatMap(({ strides }) => {
    const stride = strides.findLast(([first]) => first <= step);
    if (!stride) return [];
    const [first, last, every] = stride;
    return Math.min(last, first + every * Math.floor((step - first) / every));
  });
  return saves.length > 0 ? saves.reduce((a, b) => Math.max(a, b)) : undefined;
}

export function savesAt(schedules: readonly Schedule[], step: number): boolean {
  return lastSave(schedules, step) === step;
}
