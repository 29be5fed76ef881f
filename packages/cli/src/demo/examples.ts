import { attExample } from "./att.ts";
import { benchExample } from "./bench.ts";
import type { Example } from "./example.ts";
import { flightExample } from "./flight.ts";
import { probeExample } from "./probe.ts";
import { tensorExample } from "./tensor.ts";

export const EXAMPLES: readonly Example[] = [flightExample, tensorExample, attExample, benchExample, probeExample];
