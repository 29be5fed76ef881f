export { at, distinctAscending, minBy } from "./lists.ts";
export { getOrSet, groupBy } from "./maps.ts";
export { median, quantile } from "./quantile.ts";
