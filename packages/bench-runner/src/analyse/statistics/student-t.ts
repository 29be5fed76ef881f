// More degrees of freedom change a critical value by under 0.3%, and cost time.
const MAX_DEGREES = 1000;

const known = new Map<string, number>();

/** The t beyond which, on either side, lies the share `alpha` of Student's distribution. Degrees round down. */
export function criticalT(alpha: number, degreesOfFreedom: number): number {
  const degrees = Math.min(MAX_DEGREES, Math.floor(degreesOfFreedom + 1e-9));
  if (!(degrees >= 1)) return Infinity;
  const key = `${alpha} ${degrees}`;
  const critical = known.get(key) ?? solve(alpha, degrees);
  known.set(key, critical);
  return critical;
}

function solve(alpha: number, degrees: number): number {
  let [low, high] = [0, Math.PI / 2];
  for (let step = 0; step < 55; step++) {
    const angle = (low + high) / 2;
    if (centralShare(angle, degrees) < 1 - alpha) low = angle;
    else high = angle;
  }
  return Math.sqrt(degrees) * Math.tan(high);
}

/** P(|T| < sqrt(degrees) tan(angle)). For whole degrees the integral of cos^(degrees - 1) is a finite sum. */
function centralShare(angle: number, degrees: number): number {
  const odd = degrees % 2 === 1;
  const cosine = Math.cos(angle);
  let series = 0;
  let term = odd ? cosine : 1;
  for (let power = odd ? 1 : 0; power <= degrees - 2; power += 2) {
    series += term;
    term *= (cosine * cosine * (power + 1)) / (power + 2);
  }
  return odd ? (2 / Math.PI) * (angle + Math.sin(angle) * series) : Math.sin(angle) * series;
}

/** The two-sided tail whose critical value leaves 80% on one side: the usual power of a test. */
export const POWER_TAIL = 0.4;
