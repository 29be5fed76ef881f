// An interval that holds however often it is looked at. To test a log ratio, a gambler starts with 1 and bets, round
// by round, that the next difference lies above it. If the ratio is the true one, the random order within a round makes
// that a fair game, and the chance of ever reaching 1/alpha is at most alpha. Staking 90% on the sign, against 0:
//
//   difference   +0.09  +0.11  -0.60  +0.10  +0.10
//   wealth        1.9    3.6    0.36   0.69   1.3       a stall costs one stake, whatever its size
//
// The interval is all ratios against which neither this gambler nor one who bets on "below" got rich.
// Waudby-Smith and Ramdas, "Estimating means of bounded random variables by betting", 2024.

// The wealth is split over these. A difference of `fullAt` wins or loses the whole stake: the first two bet on the
// sign, and the others on the size too, which is better under wide noise.
const BETS = [
  { fullAt: 0.001, stake: 0.6 },
  { fullAt: 0.001, stake: 0.9 },
  { fullAt: 0.06, stake: 0.6 },
  { fullAt: 0.06, stake: 0.9 },
] as const;
const HALVINGS = 24;

/** Bounds on the centre of `differences`, which are infinite while there are too few. */
export function bettingBounds(differences: readonly number[], alpha: number): [low: number, high: number] {
  const mirrored = differences.map((difference) => -difference);
  return [lowerBound(differences, alpha / 2), -lowerBound(mirrored, alpha / 2)];
}

/** Whether the differences show that their centre lies above `bound`. */
export function showsAbove(differences: readonly number[], bound: number, alpha: number): boolean {
  let wealth = 0;
  for (const { fullAt, stake } of BETS) {
    // As a logarithm, since a long run overflows.
    let logWealth = 0;
    for (const difference of differences) {
      logWealth += Math.log1p(stake * Math.max(-1, Math.min(1, (difference - bound) / fullAt)));
    }
    wealth += Math.exp(logWealth) / BETS.length;
  }
  return wealth * alpha >= 1;
}

function lowerBound(differences: readonly number[], alpha: number): number {
  let low = differences.reduce((least, one) => Math.min(least, one)) - 1;
  let high = differences.reduce((most, one) => Math.max(most, one));
  if (!showsAbove(differences, low, alpha)) return -Infinity;
  for (let step = 0; step < HALVINGS; step++) {
    const middle = (low + high) / 2;
    if (showsAbove(differences, middle, alpha)) low = middle;
    else high = middle;
  }
  return low;
}
