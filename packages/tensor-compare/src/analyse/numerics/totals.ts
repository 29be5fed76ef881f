// Running sums over a tensor, to which the SIMD and the scalar kernels add one block at a time.

/** One side's finite values, with a count of the others. */
export class SideTotals {
  count = 0;
  mean = 0;
  /** The sum of squared distances from the mean. Unlike a plain sum of squares, it does not cancel. */
  spread = 0;
  absSum = 0;
  min = Infinity;
  max = -Infinity;
  nanCount = 0;
  infCount = 0;

  /** Adds a block whose `sum` and `squares` were taken after subtracting `shift`. */
  add(count: number, shift: number, sum: number, squares: number, absSum: number, min: number, max: number): void {
    if (count === 0) return;
    // Chan, Golub and LeVeque's update for joining two sets.
    const step = shift + sum / count - this.mean;
    const share = count / (this.count + count);
    this.spread += Math.max(0, squares - (sum * sum) / count) + step * step * this.count * share;
    this.mean += step * share;
    this.count += count;
    this.absSum += absSum;
    this.min = Math.min(this.min, min);
    this.max = Math.max(this.max, max);
  }

  /** The sum of squares. */
  get energy(): number {
    return this.spread + this.count * this.mean * this.mean;
  }

  get largestMagnitude(): number {
    return Math.max(0, -this.min, this.max);
  }
}

/** A place in row-major order, with both sides' values there. */
export interface Spot {
  readonly index: number;
  readonly x: number;
  readonly y: number;
}

export class PairTotals {
  readonly x = new SideTotals();
  readonly y = new SideTotals();
  /** These three cover the places where both sides are finite. */
  squaredDiff = 0;
  absDiff = 0;
  maxDiff = -1;
  maxAt: Spot | undefined;
  /** Places where a NaN or an infinity has no equal on the other side. */
  nonFiniteCount = 0;
  firstNonFinite: Spot | undefined;
  firstNaN: Spot | undefined;
  readonly equalNan: boolean;

  constructor(equalNan: boolean) {
    this.equalNan = equalNan;
  }
}
