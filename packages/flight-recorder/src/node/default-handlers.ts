import type { Handler } from "./handlers/handler.ts";
import { healthCheckHandler } from "./handlers/health-check.ts";
import { profileHandler } from "./handlers/profile.ts";
import { pySpyHandler, stacksHandler } from "./handlers/stacks.ts";
import { storeHandler } from "./handlers/store.ts";
import { flightRecorderHandler, torchcommsTraceHandler } from "./handlers/traces.ts";
import { verdictHandler } from "./handlers/verdict.ts";
import { waitCountersHandler } from "./handlers/wait-counters.ts";

/** The options of `defaultHandlers`. */
export interface DefaultHandlerOptions {
  /** Let the periodic torchcomms health check have all workers write their dumps once one is unhealthy. Default: false. */
  readonly dumpWhenUnhealthy?: boolean | undefined;
}

/**
 * The built-in pages and text dumps, as a new list for one server or watch.
 *
 * @example
 * await serveJob({ handlers: [...defaultHandlers(), myHandler] });
 */
export function defaultHandlers({ dumpWhenUnhealthy = false }: DefaultHandlerOptions = {}): Handler[] {
  return [
    verdictHandler(),
    stacksHandler(),
    pySpyHandler(),
    flightRecorderHandler(),
    profileHandler(),
    waitCountersHandler(),
    storeHandler(),
    torchcommsTraceHandler(),
    healthCheckHandler(dumpWhenUnhealthy),
  ];
}
