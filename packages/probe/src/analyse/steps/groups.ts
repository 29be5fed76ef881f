import { groupBy } from "@diag/stats";

// About one point for each pixel of a chart.
const MAX_POINTS = 500;

/** Points in groups of equal size, which doubles whenever there are too many. */
export class Groups<Group> {
  readonly all: Group[] = [];
  readonly #join: (earlier: Group, later: Group) => Group;
  #size = 1;
  #filled = 1;

  constructor(join: (earlier: Group, later: Group) => Group) {
    this.#join = join;
  }

  add(point: Group): void {
    if (this.#filled === this.#size && this.all.length === MAX_POINTS) {
      const pairs = groupBy(this.all.splice(0).entries(), ([index]) => index >> 1);
      for (const pair of pairs.values()) this.all.push(pair.map(([, group]) => group).reduce(this.#join));
      this.#filled = this.#size *= 2;
    }
    const open = this.#filled < this.#size ? this.all.pop() : undefined;
    this.all.push(open ? this.#join(open, point) : point);
    this.#filled = open ? this.#filled + 1 : 1;
  }
}
