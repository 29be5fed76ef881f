export { hostOfHeader, isLoopback } from "./hosts.ts";
export { listen } from "./listen.ts";
