export { getOrSet, groupBy } from "./maps.ts";
