export { distinctAscending, minBy } from "./lists.ts";
export { getOrSet, groupBy } from "./maps.ts";
