export { type AccessPolicy, admit, createPolicy, isCrossSite } from "./access.ts";
export { isLoopback } from "./hosts.ts";
export { listen } from "./listen.ts";
