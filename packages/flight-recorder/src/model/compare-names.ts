/** Orders names so that "9" comes before "10". */
export function compareNames(a: string, b: string): number {
  return a.length - b.length || Number(a > b) - Number(a < b);
}
